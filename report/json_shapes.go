package report

import "cmp"

// The JSON document lists findings by class, each with the fields of its class.
type (
	leakJSON struct {
		Finding
		Leak
	}
	errorJSON struct {
		Finding
		Error
	}
	growthJSON struct {
		Finding
		Growth
	}
	// fixedJSON has only what it takes to place the finding again.
	fixedJSON struct {
		Finding
		Type       string      `json:"type,omitempty"`
		Unbalanced []Reference `json:"unbalanced,omitempty"`
	}
)

func (f *Finding) inJSON(isFixed bool) any {
	switch {
	case isFixed && f.Error != nil:
		return fixedJSON{Finding: *f, Type: f.Type}
	case isFixed:
		return fixedJSON{Finding: *f, Unbalanced: f.Retains()}
	case f.Error != nil:
		return errorJSON{*f, *f.Error}
	case f.Growth != nil:
		return growthJSON{*f, *f.Growth}
	}
	return leakJSON{*f, *f.Leak}
}

// document is a report as it is read.
type document struct {
	Report
	Causes      []causeJSON  `json:"causes"`
	Leaks       []leakJSON   `json:"leaks"`
	Errors      []errorJSON  `json:"errors"`
	Growth      []growthJSON `json:"growth"`
	Unconfirmed []leakJSON   `json:"unconfirmed"`
	Fixed       []fixedJSON  `json:"fixed"`
}

func (d *document) report() *Report {
	r := &d.Report
	leak := func(in *leakJSON) *Finding {
		in.Finding.Leak = &in.Leak
		return &in.Finding
	}
	r.Causes = convert(d.Causes, (*causeJSON).cause)
	r.Leaks, r.Unconfirmed = convert(d.Leaks, leak), convert(d.Unconfirmed, leak)
	r.Errors = convert(d.Errors, func(in *errorJSON) *Finding {
		in.Finding.Error = &in.Error
		return &in.Finding
	})
	r.Growth = convert(d.Growth, func(in *growthJSON) *Finding {
		in.Finding.Growth = &in.Growth
		return &in.Finding
	})
	r.Fixed = convert(d.Fixed, func(in *fixedJSON) *Finding {
		in.Leak, in.Error = &Leak{Unbalanced: in.Unbalanced}, &Error{Type: cmp.Or(in.Type, ClassError)}
		return &in.Finding
	})
	return r
}

// convert keeps a list that is absent apart from one that is empty.
func convert[From, To any](list []From, each func(*From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i := range list {
		converted[i] = each(&list[i])
	}
	return converted
}

// causeJSON is a cause in the JSON document, where its findings are listed apart.
type causeJSON struct {
	ID    string `json:"id"`
	Class string `json:"class"`
	Type  string `json:"type,omitempty"`
	Kind  string `json:"kind"`
	Amount
	Summary   string   `json:"summary"`
	Fix       string   `json:"fix"`
	Situation string   `json:"situation,omitempty"`
	Fails     bool     `json:"fails"`
	Place     *Frame   `json:"place"`
	Frames    Stack    `json:"frames"`
	Findings  []string `json:"findings"`         // fingerprints
	Growth    []string `json:"growth,omitempty"` // those of Grows
	Along     []string `json:"along,omitempty"`
	Baseline  string   `json:"baseline,omitempty"`
	Was       *Amount  `json:"was,omitempty"`
	Patch     *Patch   `json:"patch,omitempty"`
}

func (c *Cause) inJSON() causeJSON {
	out := causeJSON{
		ID: c.ID, Class: c.Class, Kind: c.Kind, Amount: c.Amount, Summary: c.Summary, Fix: c.Fix, Fails: c.Fails,
		Place: c.Place(), Frames: c.Path, Findings: fingerprintsOf(c.Members), Baseline: c.Baseline, Was: c.Was,
		Patch: c.Patch, Situation: c.Situation, Along: fingerprintsOf(c.Along),
	}
	if c.Error != nil {
		out.Type = c.Type
	}
	if c.Grows != nil {
		out.Growth = fingerprintsOf(c.Grows.Members)
	}
	return out
}

func fingerprintsOf(findings []*Finding) (all []string) {
	for _, member := range findings {
		all = append(all, member.Fingerprint)
	}
	return all
}

// cause is the cause as it was stored. Its members have only their fingerprints.
func (in *causeJSON) cause() *Cause {
	member := func(fingerprint *string) *Finding { return &Finding{Fingerprint: *fingerprint} }
	c := &Cause{ID: in.ID, Path: in.Frames, Members: convert(in.Findings, member), Finding: &Finding{
		Class: in.Class, Kind: in.Kind, Amount: in.Amount, Summary: in.Summary, Fix: in.Fix, Fails: in.Fails,
		Blame: Blame{Stack: Stack{cmp.Or(in.Place, &Frame{})}}, Baseline: in.Baseline, Was: in.Was,
	}, Situation: in.Situation, Along: convert(in.Along, member)}
	if in.Type != "" {
		c.Error = &Error{Type: in.Type}
	}
	if in.Growth != nil {
		c.Grows = &Cause{Members: convert(in.Growth, member)}
	}
	return c
}
