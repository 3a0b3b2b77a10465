package snapshot

import "sync/atomic"

// reserve takes an amount from a budget, if that much is left.
func reserve(taken *atomic.Int64, amount, limit int64) bool {
	for {
		before := taken.Load()
		if amount > 0 && before+amount > limit {
			return false
		}
		if taken.CompareAndSwap(before, before+amount) {
			return true
		}
	}
}

// bytesAllowed keeps an eighth of the budget for files that are being worked on, which the first scan of a
// large project would otherwise leave no room.
func (s *scan) bytesAllowed(isWorkedOn bool) int64 {
	if isWorkedOn {
		return s.options.StoredBytes
	}
	return s.options.StoredBytes - s.options.StoredBytes/8
}

// store gives the next entry's bytes a place, which is the blob if there is one, or else leaves it out as over
// budget. What the old entry took of the budgets is given back.
func (s *scan) store(old, next *entry, data []byte, blob string) error {
	sameBytes := old.status == recorded && next.status == recorded && old.hash == next.hash
	if sameBytes && !old.mustCopy {
		return nil
	}
	if old.isInPack() {
		s.bytes.Add(-old.size)
	}
	if next.status != recorded {
		if old.status == recorded {
			s.files.Add(-1)
		}
		return nil
	}
	if old.status != recorded && !reserve(&s.files, 1, s.options.Files) {
		next.leaveOut(overBudget)
		return nil
	}
	next.mustCopy = false
	isWorkedOn := old.status == absent || old.status == recorded && !sameBytes
	var err error
	switch {
	case blob != "":
		next.blob = blob
	case reserve(&s.bytes, next.size, s.bytesAllowed(isWorkedOn)):
		next.blob = ""
		next.offset, err = s.pack.add(data)
	case sameBytes: // a blob that git may prune is better than nothing
	default:
		s.files.Add(-1)
		next.leaveOut(overBudget)
	}
	return err
}
