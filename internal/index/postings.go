package index

// Postings collects those of one term from an index that keeps documents, and has no pages.
type Postings struct {
	list   list
	stream int64
}

// Add adds a document, in any order. Rising order within a stream takes the least room.
func (p *Postings) Add(stream int64, number, frequency int, shape Shape) {
	if p.list.count > 0 && (stream != p.stream || number < p.list.last) {
		p.list.endRun(p.stream)
	}
	p.stream, p.list.frequency = stream, frequency
	p.list.post(number, byte(shape))
}

// Bytes returns the postings, for [Runs].
func (p *Postings) Bytes() []byte {
	if p.list.count > 0 {
		p.list.endRun(p.stream)
	}
	return p.list.done
}
