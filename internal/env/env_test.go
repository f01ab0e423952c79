package env

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOurNameWins(t *testing.T) {
	t.Setenv("MIDSCENE_MODEL_NAME", "theirs")
	t.Setenv("DROIDSCENE_MODEL_NAME", "")
	require.Equal(t, "theirs", Getenv("MIDSCENE_MODEL_NAME"))
	t.Setenv("DROIDSCENE_MODEL_NAME", "ours")
	require.Equal(t, "ours", Getenv("MIDSCENE_MODEL_NAME"))
	require.Empty(t, Getenv("MODEL_NAME"))
}

func TestValuesArriveAsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"A=plain":                      "plain",
		"\uFEFFA=bom\r\n\r\nB=2\r\n":   "bom",
		"B=1\rA=old mac\r":             "old mac",
		"export A = spaced  ":          "spaced",
		"A: colon":                     "colon",
		"A=pa$WORD":                    "pa$WORD",
		"B=1\nA=\"${B}$(id)\"":         "${B}$(id)",
		`A="C:\Users\ada\sdk"`:         `C:\Users\ada\sdk`,
		`A=C:\new\root`:                `C:\new\root`,
		`A="two\nlines"`:               "two\nlines",
		`A='two\nlines'`:               `two\nlines`,
		"A=\"two\nlines\"\nB=1":        "two\nlines",
		`A='{"x": "y"}'`:               `{"x": "y"}`,
		`A={"x": "y"}`:                 `{"x": "y"}`,
		`A="say \"hi\""`:               `say "hi"`,
		`A="C:\sdk\"`:                  `C:\sdk\`,
		"A=a # b # c":                  "a",
		"A=\nB=1":                      "",
		"A=key # note":                 "key",
		"A=pass#word":                  "pass#word",
		"A='x' # it's a note":          "x",
		"A= # only a note":             "",
		"# note\nsome-name=1\nA=b=c==": "b=c==",
	} {
		values, err := parse(".env", text)
		require.NoError(t, err, text)
		require.Contains(t, values, "A", text)
		require.Equal(t, want, values["A"], text)
	}
}

func TestErrorsGiveTheLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"A=1\nhunter2\nKEY=hunter2":   ".env:2: expected NAME=value",
		"\nA=\"hunter2\nKEY=hunter2":  ".env:2: the quotes of A",
		`A="hunter2"tail`:             ".env:1: the quotes of A",
		"\xff\xfeA\x00=\x00hunter2":   ".env: is not UTF-8",
		"A=\"x\nB=\"hunter2\"\nC=1\n": ".env:1: the quotes of A",
	} {
		_, err := parse(".env", text)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	for _, absent := range []string{dir, filepath.Join(dir, "none")} {
		settings, err := Load(absent, false)
		require.NoError(t, err)
		require.Empty(t, settings)
	}

	path := filepath.Join(dir, ".env")
	require.NoError(t, os.WriteFile(path, []byte("ENV_TEST_A=file\nENV_TEST_B=file\n"), 0o600))
	t.Setenv("ENV_TEST_A", "shell")
	t.Setenv("ENV_TEST_B", "")
	settings, err := Load(path, false)
	require.NoError(t, err)
	require.Equal(t, []Setting{{"ENV_TEST_A", false}, {"ENV_TEST_B", true}}, settings)
	require.Equal(t, "shell file", os.ExpandEnv("$ENV_TEST_A $ENV_TEST_B"))

	_, err = Load(path, true)
	require.NoError(t, err)
	require.Equal(t, "file", os.Getenv("ENV_TEST_A"))

	require.NoError(t, os.WriteFile(path, make([]byte, maxFileSize+1), 0o600))
	_, err = Load(path, false)
	require.ErrorContains(t, err, "larger than 1 MiB")
}

func FuzzSingleQuotedValuesSurvive(f *testing.F) {
	f.Add(`pa$WORD \n "x" #1`)
	f.Add("ends in \\")
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = parse(".env", value) // must not panic
		value = strings.ToValidUTF8(value, "")
		value = strings.NewReplacer("'", "", "\r", "", "\n", "", "\x00", "").Replace(value)
		values, err := parse(".env", "A='"+value+"'\n")
		require.NoError(t, err)
		require.Equal(t, value, values["A"])
	})
}
