package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

type junitSuite struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Class      string   `xml:"classname,attr"`
		Name       string   `xml:"name,attr"`
		File       string   `xml:"file,attr"`
		Failure    []string `xml:"failure"`
		Error      []string `xml:"error"`
		Skipped    []string `xml:"skipped"`
		Flaky      []string `xml:"flakyFailure>stackTrace"`
		Out        string   `xml:"system-out"`
		Err        string   `xml:"system-err"`
		Properties []struct {
			Name  string `xml:"name,attr"`
			Value string `xml:"value,attr"`
		} `xml:"properties>property"`
	} `xml:"testcase"`
}

func parseJUnit(t *testing.T, content string) junitSuite {
	var file struct {
		Suite junitSuite `xml:"testsuite"`
	}
	require.NoError(t, xml.Unmarshal([]byte(content), &file))
	return file.Suite
}

func TestJUnitTellsEachOutcomeApart(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{JUnit: filepath.Join(t.TempDir(), "new", "junit.xml")})
	s.everyOutcome()
	s.job("abandoned").on(pixel)
	suite := parseJUnit(t, read(t, s.finish().JUnit))
	assert.Equal(t, []int{8, 2, 2, 1}, []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped})
	got := map[string][4]int{}
	for _, c := range suite.Cases {
		got[c.Name] = [4]int{len(c.Failure), len(c.Error), len(c.Skipped), len(c.Flaky)}
	}
	assert.Equal(t, map[string][4]int{
		"login": {}, "moved": {}, "count": {1}, "crash": {1}, "lost": {1: 1}, "abandoned": {1: 1}, "skipped": {2: 1}, "flaky": {3: 1},
	}, got)

	crash := suite.Cases[2]
	assert.Equal(t, "flows.crash", crash.Class)
	assert.Equal(t, "flows/crash.yaml:6:9: app crashed: com.example.notes stopped\n6 |       - aiAssert: the note is saved\n"+crashed.Crash, crash.Failure[0])
	assert.Equal(t, "E Notes: about the note is saved", crash.Err)
	assert.Contains(t, crash.Out, "emulator-5554 (Pixel 8, Android 15), com.example.notes 4.2")
	properties := map[string]string{}
	for _, p := range suite.Cases[3].Properties {
		properties[p.Name] = p.Value
	}
	assert.Subset(t, properties, map[string]string{"device.model": "Pixel 8", "android.release": "15", "app.version": "4.2", "flaky": "true"})
}

func TestJUnitNamesAreDistinctAndItsTextIsLegal(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{JUnit: filepath.Join(t.TempDir(), "junit.xml")})
	for _, serial := range []string{"", "", "a", "b"} {
		s.queue(event.Job{File: "./x.yaml", Name: "x", Serial: serial}).on(pixel).end()
	}
	s.hostileJob()
	s.job("leak").on(pixel).fail("[[ATTACHMENT|.env]]", wrongCount).end()
	cases := parseJUnit(t, read(t, s.finish().JUnit)).Cases
	assert.Equal(t, []string{"x", "x (2)", "x [a]", "x [b]"}, []string{cases[0].Name, cases[1].Name, cases[2].Name, cases[3].Name})
	assert.Contains(t, cases[4].Failure[0], "<!--<script>]]>\ufffd[2J")
	assert.NotContains(t, cases[5].Err, "[[ATTACHMENT|")
}

func TestJUnitLeavesTheCheckoutsFolderOut(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{JUnit: filepath.Join(t.TempDir(), "junit.xml")})
	file, err := filepath.Abs("flows/x.yaml")
	require.NoError(t, err)
	s.queue(event.Job{File: file, Name: "x"}).on(pixel).end()
	c := parseJUnit(t, read(t, s.finish().JUnit)).Cases[0]
	assert.Equal(t, []string{"flows.x", "flows/x.yaml"}, []string{c.Class, c.File})
}

func TestAnEarlierJUnitFileIsGoneOnceARunBegins(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "junit.xml")
	first := newRun(t, Options{JUnit: path})
	first.job("login").on(pixel).end()
	first.finish()
	newRun(t, Options{JUnit: path})
	assert.Empty(t, parseJUnit(t, read(t, path)).Cases)
}

func TestGitHub(t *testing.T) {
	t.Parallel()
	summary := filepath.Join(t.TempDir(), "summary.md")
	require.NoError(t, os.WriteFile(summary, []byte("earlier\n"), 0o666))
	s := newRun(t, Options{}, "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=..", "GITHUB_STEP_SUMMARY="+summary)
	s.everyOutcome()
	s.hostileJob()
	s.finish()
	var commands []string
	for line := range strings.SplitSeq(s.out.String(), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			commands = append(commands, line)
		}
	}
	require.Len(t, commands, 5)
	assert.Equal(t, []string{
		"::error file=report/flows/count.yaml,line=8,col=9,title=count failed on 192.0.2.7%3A5555::assertion failed: the list has 2 notes, not 3",
		"::error file=report/flows/crash.yaml,line=6,col=9,title=crash failed on emulator-5554::app crashed: com.example.notes stopped%0A" + strings.ReplaceAll(crashed.Crash, "\n", "%0A"),
		"::warning file=report/flows/flaky.yaml,line=5,col=9,title=flaky flaky on emulator-5554::assertion failed: the list has 2 notes, not 3",
	}, commands[:3])

	markdown := read(t, summary)
	assert.True(t, strings.HasPrefix(markdown, "earlier\n### droidscene: 3 failed, 1 errored, 1 skipped, 3 passed (1 flaky)\n"), markdown)
	assert.Less(t, strings.Index(markdown, "| failed | count |"), strings.Index(markdown, "| passed | login |"))
	assert.NotRegexp(t, `[^\\]<(img|/?script)`, markdown)
	for line := range strings.Lines(markdown) {
		assert.Contains(t, []int{0, 6}, strings.Count(line, "|")-strings.Count(line, `\|`), line)
	}
}
