package secret_test

import (
	"slices"
	"strings"
	"testing"

	"cltrace/internal/base/secret"
)

// In these lines, | separates the words and S3CRET is what must go.
func TestOnlySecretsAreHidden(t *testing.T) {
	for _, line := range []string{
		"app|--password=S3CRET|--api-token|S3CRET|--size=640",
		"env|PGPASSWORD=S3CRET|AWS_SECRET_ACCESS_KEY=S3CRET|DB_PASS=S3CRET|app",
		"java|-Ddb.password=S3CRET|-apiKey|S3CRET|/p:Token=S3CRET|--key|S3CRET",
		"app|postgres://lab:S3CRET@db/x|redis://:S3CRET@cache|https://h/x?access_token=S3CRET&page=2",
		"app|Server=db;Pwd=S3CRET;Pooling=no|{\"secret\":S3CRET }",
		"curl|-H|Authorization: S3CRET|-H|X-Api-Key: S3CRET|-u|lab:S3CRET",
		"sh|-c|cd x && HF_TOKEN=S3CRET ./app --password S3CRET --size 3 -u lab:S3CRET",

		"llm|--max-tokens|512|--tokenizer=gpt2|--token-file|t.txt|--sort-key|name|--bypass=cache|token|list",
		"ffmpeg|-pass|2|--keyframes=300|--auth|--verbose|--use-token=true|http://host:8080/a@b|user@host:dir",
		"python|-u|hf_download_all_the_models.py|pytest|test_a.py::test_password|sk-learn-benchmark-results.csv",
	} {
		want := strings.Split(strings.ReplaceAll(line, "S3CRET", secret.Mask), "|")
		got := secret.Hide(strings.Split(line, "|"))
		if !slices.Equal(got, want) || !slices.Equal(secret.Hide(got), want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestAwkwardSecrets(t *testing.T) {
	long := strings.Repeat("Zq7", 12)
	for _, word := range []string{
		"--password=a Zq7&b;c", "x --password 'a Zq7'", "Authorization: Bearer Zq7", "db://u:a@Zq7@host",
		`{"token": "a Zq7"}`, "ghp_" + long, "--from=hf_" + long, "sk-proj-" + long, "https://" + long + "@host/repo",
	} {
		if got := secret.Hide([]string{"app", word})[1]; strings.Contains(got, "Zq7") {
			t.Errorf("%q became %q", word, got)
		}
	}
}
