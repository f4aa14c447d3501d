package index

// Postings collects those of one term from an index that keeps documents, and has no pages.
type Postings struct {
	done   []byte
	run    runWriter
	stream int64
}

// Add adds a document, in any order. Rising order within a stream takes the least room.
func (p *Postings) Add(stream int64, number, frequency int, shape Shape) {
	if stream != p.stream || number < p.run.last {
		p.endRun()
	}
	p.stream = stream
	p.run.post(number, frequency, shape)
}

func (p *Postings) endRun() {
	if p.run.count > 0 {
		p.done = appendRun(p.done, p.run.end(p.stream))
	}
}

// Bytes returns the postings, for [Runs].
func (p *Postings) Bytes() []byte {
	p.endRun()
	return p.done
}
