//go:build !race

package sim

// plantedInJournals has each bug with the faults that show it soonest.
var plantedInJournals = []struct {
	bug
	faults []fault
}{
	{bug{"an answer waits for the ledger", "eventlog/commit.go", "return l.confirmOrLease(context.Background(), seen)", "_ = seen\nreturn nil", vanished}, []fault{rollback, rewind}},
	{bug{"a mark is known by its digest", "eventlog/tx.go", "e.digest == m.Digest", "e != nil", issuedTwice}, []fault{splitBrain, healing, rewind, backupReturns}},
	{bug{"a read is confirmed in the same run", "eventlog/confirm.go", "s.readIn == \"\" || s.readIn == run", "s.readIn == run || true", vanished}, nil},
	{bug{"an accepted loss skips what is missing", "eventlog/loss.go", "tx.now, e.Missing, e.Horizon, 0", "tx.now, 0, e.Horizon, 0", issuedTwice}, []fault{rollback, answering}},
	{bug{"a second loss includes the first", "eventlog/loss.go", "ledger.Mark.Missing + max(0, ledger.Mark.Count-shared)", "max(0, ledger.Mark.Count-shared)", issuedTwice}, []fault{secondLoss, answering}},
	{bug{"an old backup may be of another branch", "eventlog/loss.go", "append(losses, loss), min(shared, loss.Kept)", "append(losses, loss), shared", issuedTwice}, []fault{rollback, backupReturns, answering}},
	{bug{"a lost period is skipped in too", "eventlog/loss.go", "max(e.Horizon, ledger.Mark.Horizon)", "e.Horizon", issuedTwice}, []fault{wipe, answering}},
	{bug{"a person's skip counts as missing", "eventlog/loss.go", "m.Missing + *c.Skip", "m.Missing", issuedTwice}, []fault{bothLost, answering}},
	{bug{"a reclaim counts the numbers that it passes", "journal/reclaim.go", "t.add(s, e, beyond)", "t.add(s, e, 1)", needlessGap}, []fault{drill}},
	{bug{"a narrow format records all of a skip", "journal/reclaim.go", "t.Losses(), seq.MaxNumber,", "t.Losses(), min(seq.MaxNumber, t.Range.Max),", issuedTwice}, []fault{rollback, answering}},
	{bug{"a retry gets the same entry", "journal/journal.go", "case earlier != nil && (", "case earlier != nil && r.Date != \"\" && (", twoNumbers}, []fault{rollback, answering}},
	{bug{"lost numbers are listed", "journal/read.go", "e = lostBelow(next, above+1)", "if above+1 < next.Sequence {\ncontinue\n}", hole}, []fault{rollback, answering}},
}

func init() {
	for _, p := range plantedInJournals {
		planted, shownBy[p.rule] = append(planted, p.bug), p.faults
	}
}
