//go:build !race

package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/test/repo"
)

// A bug breaks one rule by an edit to the core's source. The text from must occur once in file, inside a function.
type bug struct {
	rule, file, from, to string
	// finding is what the checker must report.
	finding string
}

var planted = []bug{
	{"a block needs the window's history", "seq/fence.go", "case got.History != state.History:", "case false:", issuedTwice},
	{"a block is above the floor", "seq/fence.go", "floor := max(known.Floor, req.within.First-1)", "floor := req.within.First - 1", issuedTwice},
	{"the ceiling is raised first", "seq/fence.go", "var err error\n\tif current.continues(w) &&", "var err error\n\tcurrent.Ceiling = b.Last\n\tif current.continues(w) &&", issuedTwice},
	{"a new history starts at the old ceiling", "seq/window.go", "max(w.Ceiling, above(", "max(w.Floor, above(", issuedTwice},
	{"a skip clears the counters too", "seq/window.go", "above(state.Highest, req.within, w.Skipped)", "0", issuedTwice},
	{"an unclear block is burnt", "seq/fence.go", "return grant{}, err\n\tcase got.First <= floor", "return grant{Block: likely}, nil\n\tcase got.First <= floor", issuedTwice},
	{"an unclear raise is not believed", "seq/fence.go", "b.Last = min(b.Last, current.Ceiling)", "", issuedTwice},
	{"a rewind in place is noticed", "seq/fence.go", "case before < known.progress || got.First <= req.after:", "case before < 0:", issuedTwice},
	{"a lost window opens above the counters", "seq/window.go", "floor := above(state.Highest,", "floor := above(0,", issuedTwice},
	{"two places hold every ceiling", "recovery/keeper.go", "case !full && k.confirms(ledger):", "case !full:", issuedTwice},
	{"places merge upward, for idle keys too", "seq/merge.go", "case r.pruned(s):", "case r.pruned(s), !otherIsLedger && w.Checkpoint == 0:", issuedTwice},
	{"a stamp is for one life", "recovery/header.go", `h.Run + "/" + Life(h.Mark)`, `"/" + Life(h.Mark)`, issuedTwice},
	{"a partition with no place that vouches is held", "recovery/answer.go", "return Held{e.Loss},", "e.Stamp, e.Claim = e.life(), Claim{Keeper: e.life(), Term: k.termAfter(0)}\nreturn nil,", issuedTwice},
	{"a slot that some place knows is not new", "recovery/judge.go", "return e.used || e.listed || slices.Contains(e.Members, m)", "return false", issuedTwice},
	{"no slot is new after startEmptyUntil", "recovery/judge.go", "(e.peerVouches || e.mayStartEmpty)", "true", issuedTwice},
	{"one ledger at a time keeps a partition", "recovery/keeper.go", "if !ledger.Claim.keeps(e.Claim) {", "if false {", stuck},
	{"a store that vouches needs no person", "recovery/judge.go", "return takeOver", "return askOthers", needlessHold},
	{"an answer skips series that are on no record", "seq/window.go", "state.Highest, req.within, r.skipped(req.Series)", "state.Highest, req.within, 0", issuedTwice},
	{"a scope goes on above another system's count", "seq/sequence.go", "s.bounds.After(s.continued[scope])", "s.bounds", issuedTwice},
	{"an answer skips from another system's count", "seq/recover.go", "return req.continued.plus(skipped)", "return 0", issuedTwice},
	{"the copy knows how a key is scrambled", "seq/scrambled.go", "return copied.With(p)", "return p.With(copied)", issuedTwice},
	{"a store that is behind is refused", "redeem/store.go", "p.Epoch == other.Epoch && p.Count < other.Count", "false", redeemedTwice},
	{"a new history waits for checkpoints", "redeem/audit.go", ">= settleTime", ">= -time.Hour", redeemedTwice},
}

// shownBy has the faults that show each bug of numbers soonest. Among all faults it would take many more seeds.
var shownBy = map[string][]fault{
	"a block needs the window's history":             {wipe, rollback},
	"a block is above the floor":                     {wipe, rollback},
	"the ceiling is raised first":                    {wipe, rollback},
	"a new history starts at the old ceiling":        {wipe, rollback},
	"a skip clears the counters too":                 {noCopy, rebuild, wipe},
	"an unclear block is burnt":                      {storeDown},
	"an unclear raise is not believed":               {ledgerDown, ledgerDown, wipe},
	"a rewind in place is noticed":                   {rewind},
	"a lost window opens above the counters":         {noCopy, rebuild, wipe},
	"two places hold every ceiling":                  {bothLost, rebuild, wipe},
	"places merge upward, for idle keys too":         {rebuild, wipe},
	"a stamp is for one life":                        {bothLost},
	"a partition with no place that vouches is held": {bothLost},
	"a slot that some place knows is not new":        {bothLost},
	"no slot is new after startEmptyUntil":           {bothLost},
	"one ledger at a time keeps a partition":         {secondCluster, clusterStops},
	"a store that vouches needs no person":           {rebuild},
	"an answer skips series that are on no record":   {bothLost},
	"a scope goes on above another system's count":   {wipe},
	"an answer skips from another system's count":    {bothLost},
}

// shownNear has, for the bugs that few seeds show, the one that did so last. The search begins there, and is no worse off if that changes.
var shownNear = map[string]string{
	"a lease of 0 waits for the ledger":           "1788",
	"a narrow format records all of a skip":       "109",
	"a history waits for a long lease":            "146",
	"an old backup may be of another branch":      "115",
	"a new history waits for checkpoints":         "2232",
	"later campaigns start above the skip":        "2022",
	"an epoch is above those that are forgotten":  "393",
	"a waiting ledger is not the first release's": "2168",
	"a long lease is waited for":                  "1771",
	"a new ledger takes in the bitmaps' progress": "269",
	"an answer skips from another system's count": "582",
	"a read is confirmed in the same run":         "171417",
}

// flags returns those of a simulation that is likely to show b.
func (b bug) flags() []string {
	test := "TestSeeds"
	switch pkg := filepath.Dir(b.file); {
	case pkg == "timeid", b.file == "seq/lots.go":
		test = "TestIDSeeds"
	case pkg == "coupon", b.file == "eventlog/lease.go":
		test = "TestHistorySeeds"
	case pkg == "eventlog", pkg == "journal":
		test = "TestJournalSeeds"
	case b.file == "seq/scrambled.go":
		test = "TestScramblingSeeds"
	case slices.Contains(plantedInCodes, b), pkg == "redeem":
		return []string{"-test.run", test, "-codes", "-seed", cmp.Or(shownNear[b.rule], "1")}
	}
	var kinds []string
	for _, f := range shownBy[b.rule] {
		kinds = append(kinds, string(f))
	}
	return []string{"-test.run", test, "-faults", strings.Join(kinds, ","), "-seed", cmp.Or(shownNear[b.rule], "1")}
}

// bugVariable is the environment variable that switches on one bug, by its rule.
const bugVariable = "PLANTED_BUG"

func TestTheCheckerCatchesPlantedBugs(t *testing.T) {
	binary := buildWithBugs(t)
	simulate := func(rule, seeds string, flags ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), binary, append(flags, "-seeds", seeds)...)
		cmd.Env = append(os.Environ(), bugVariable+"="+rule)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := simulate("", "50", "-test.run", "Seeds")
	require.NoError(t, err, "with every bug switched off: %s", output)

	for _, b := range planted {
		t.Run(b.rule, func(t *testing.T) {
			t.Parallel()
			output, _ := simulate(b.rule, "4000", append(b.flags(), "-finding", b.finding)...) // It stops at the first seed that shows it.
			if assert.Contains(t, output, b.finding) {
				t.Log("caught at", regexp.MustCompile(`seed \d+`).FindString(output))
			}
		})
	}
}

// buildWithBugs compiles this package's tests once, against a core that has every bug in it, each behind a switch.
// The edited files reach the compiler as an overlay, so the working tree is not touched.
func buildWithBugs(t *testing.T) (binary string) {
	byFile := map[string][]bug{}
	for _, b := range planted {
		byFile[b.file] = append(byFile[b.file], b)
	}
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
		require.NoError(t, os.WriteFile(path, content, 0o600))
		return path
	}
	overlay := func(file string, content []byte) {
		replace[filepath.Join(repo.Root(t), "internal", file)] = write(file, content)
	}
	for file, bugs := range byFile {
		overlay(file, plant(t, repo.Read(t, "internal/"+file), bugs))
		pkg := filepath.Dir(file)
		overlay(pkg+"/planted.go", fmt.Appendf(nil, "package %s\nimport \"os\"\nvar plantedBug = os.Getenv(%q)\n", filepath.Base(pkg), bugVariable))
	}
	config, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)

	binary = filepath.Join(dir, "sim.test")
	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", write("overlay.json", config), "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

// plant returns source with bugs in it. The function that a bug edits gets an edited copy of its body in front:
//
//	func f() { if plantedBug == "the rule" { the edited body }; the body }
func plant(t *testing.T, source string, bugs []bug) (edited []byte) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	require.NoError(t, err)
	copied, done := 0, map[string]bool{}
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		begin, end := positions.Position(f.Body.Lbrace).Offset+1, positions.Position(f.Body.Rbrace).Offset
		edited, copied = append(edited, source[copied:begin]...), begin
		for _, b := range bugs {
			if body := source[begin:end]; strings.Contains(body, b.from) {
				body = strings.Replace(body, b.from, b.to, 1)
				if f.Type.Results == nil {
					body += "\nreturn"
				}
				edited, done[b.rule] = fmt.Appendf(edited, "\nif plantedBug == %q {%s}\n", b.rule, body), true
			}
		}
	}
	for _, b := range bugs {
		require.True(t, done[b.rule] && strings.Count(source, b.from) == 1, "%s has changed: plant the bug against %q anew", b.file, b.rule)
	}
	return append(edited, source[copied:]...)
}
