package symbols

import "testing"

func TestFunctionName(t *testing.T) {
	for symbol, want := range map[string]string{
		"upload.constprop.0.isra.0":            "upload",
		"upload.part.0.cold":                   "upload",
		"upload.lto_priv.0":                    "upload",
		"_ZN3gpuL6uploadEi.llvm.123":           "gpu::upload",
		"_ZNSt6vectorIiSaIiEE9push_backERKi":   "std::vector::push_back",
		"_ZZ4mainENK3$_0clEv":                  "main::{lambda}::operator()",
		"_ZThn8_N3gpu5Queue5flushEv":           "non-virtual thunk to gpu::Queue::flush",
		"_Znot mangled":                        "_Znot mangled",
		"_ZZ4mainENUlvE0_D2Ev":                 "main::{lambda}::~{lambda}",
		"_ZN3app6upload17h0123456789abcdefE":   "app::upload",
		"_ZN3app6upload17h0123456789abcdefE.1": "app::upload",

		"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE":                    "app::main::{{closure}}",
		"_ZN51_$LT$app..Pool$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE": "<app::Pool as core::ops::drop::Drop>::drop",
		"_RNvNtCs1234_7mycrate3foo3bar":                                                     "mycrate::foo::bar",
		"_RNvNtCs1234_7mycrate3foo3bar.llvm.99":                                             "mycrate::foo::bar",
		"_RINvNtC3std3mem8align_ofjE":                                                       "std::mem::align_of",
		"_RNCNvCs1234_7mycrate4main0B3_":                                                    "mycrate::main::{closure#0}",
	} {
		if got := functionName(withoutCloneSuffix(symbol)); got != want {
			t.Errorf("%s is %q, want %q", symbol, got, want)
		}
	}
}
