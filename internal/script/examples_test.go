package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const withRows = "examples: users.csv\ntasks: [{flow: [ai: '${row.name}|${row.zip}|${row.note:-none}']}]\n"

func TestACSVFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for _, table := range []string{
		"name,zip,note\nAda,01234,\n\"Bo, ${X}\",7,\" a\"\"\"\n",
		"\ufeffName;ZIP;note;\r\n;;;\r\nAda;01234;;\r\n\r\nBo, ${X};7;\" a\"\"\";",
		"sep=;\n\nname ; zip; note\nAda ; 01234 ; \nBo, ${X}; 7; \" a\"\"\"\n",
		"\tname\tzip\tnote\r\tAda\t01234\t\r\tBo, ${X}\t7\t\" a\"\"\"\r",
	} {
		all, err := LoadAll("in/s.yaml", world(t, texts{"in/s.yaml": withRows, "in/users.csv": table}, nil))
		require.NoError(t, err, table)
		require.Len(t, all, 2)
		assert.Equal(t, []string{`ai {"prompt":"Ada|01234|none"}`}, briefs(t, all[0].Tasks[0].Flow, nil), table)
		assert.Equal(t, []string{`ai {"prompt":"Bo, ${X}|7| a\""}`}, briefs(t, all[1].Tasks[0].Flow, nil), table)
		assert.Equal(t, []any{"s [Ada]", 1, []string{"in/s.yaml", "in/users.csv"}}, []any{all[0].Job.Name, all[0].Row, all[0].Files()})
	}
}

func TestMistakesInExamples(t *testing.T) {
	t.Parallel()
	for table, want := range map[string]string{
		"name,zip,note\n":                                        `s.yaml:1:1: "examples" has no rows`,
		"Users,,\nname,zip,note\na,1,":                           "users.csv:1:1: the first row must name the columns",
		"name,zip,note\na,1,2,50":                                "users.csv:2:1: this row has 4 cells",
		"name,zip,note\na,1":                                     "users.csv:2:1: this row has 2 cells",
		"name,zip,Zip\na,1,2":                                    `users.csv:1:10: two columns are named "Zip"`,
		"name,zip,note\na,1,\n5\" nail,1,":                       "users.csv:3:1: a double quote is out of place",
		"name,zip,note\nM\xfcller,1,":                            "users.csv:2:1: the file is not UTF-8",
		"name,zip,notes\na,1,":                                   `${row.note:-none} has no value: it has no field "note"; did you mean "notes"?`,
		"name,zip,note\n" + strings.Repeat("a,1,\n", mostRows+1): "more than 10000 rows",
	} {
		_, err := LoadAll("s.yaml", world(t, texts{"s.yaml": withRows, "users.csv": table}, nil))
		assert.ErrorContains(t, err, want, "%.80s", table)
	}
	_, err := LoadAll("s.yaml", world(t, texts{"s.yaml": "examples:\n- {n: 1}\n- {n: soon}\n" + inTask("- sleep: ${row.n}")}, nil))
	assert.ErrorContains(t, err, `not "soon" (in the example at s.yaml:3)`)
}

func TestEachRowIsAScenarioOfItsOwn(t *testing.T) {
	t.Parallel()
	o := world(t, texts{"s.yaml": `secrets: [row.Card]
examples:
  - {password: hunter2, card: 4111, user: ada}
  - {password: ${OTHER_PASSWORD}, card: 5500, user: Ada}
android: {unlockPin: ${row.card}}
` + inTask("- ai: ${row.user} ${row.password} ${row.card}")}, texts{"OTHER_PASSWORD": "x"})
	all, err := LoadAll("s.yaml", o)
	require.NoError(t, err)
	assert.Equal(t, []string{"ada", "Ada (2)", "s [ada]", "4111"}, []string{all[0].Job.Example, all[1].Job.Example, all[0].Cache.ID, all[0].Device.PIN})
	assert.Equal(t, texts{"row.password": "hunter2", "row.card": "4111"}, all[0].Secrets)
	assert.Equal(t, []string{`ai {"prompt":"Ada ${OTHER_PASSWORD} ${row.card}"}`}, briefs(t, all[1].Tasks[0].Flow, nil))

	_, err = Load("s.yaml", o)
	assert.ErrorContains(t, err, "is to run once")
	o.Row = 2
	second, err := Load("s.yaml", o)
	require.NoError(t, err)
	assert.Equal(t, all[1].Job, second.Job)
}

func FuzzCSV(f *testing.F) {
	f.Add("sep=;\nname;zip;note\n\"a\nb\"; 1;\n")
	f.Fuzz(func(t *testing.T, table string) {
		r := newReader(Options{})
		for _, record := range r.records("t.csv", lineEnds.Replace(table)) {
			require.Positive(t, filled(record))
		}
	})
}
