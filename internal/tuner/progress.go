package tuner

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"

	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/tunefile"
)

// progress is how far the search of one task has come, in this run and those before it.
type progress struct {
	Result
	path    string
	key     tunefile.Key
	runtime string
	// candidates starts with the tables' choice.
	candidates []owngemm.Config
	// marks holds the entry's words: a candidate's own once it is finished with, or that and
	// begun while it is being tried.
	marks map[string]bool
	// saved is the configuration that this search last read from the file, or wrote to it.
	saved json.RawMessage
	// holder is what a candidate has to beat. It is nil while nothing is known to work.
	holder   *owngemm.Config
	measured bool
}

const begun = "?"

// word names a candidate on this runtime, so that a new driver has them all tried again.
func (p *progress) word(c owngemm.Config) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(append(encode(c), p.runtime...)))
}

func encode(c owngemm.Config) json.RawMessage {
	text, _ := json.Marshal(c) // it holds nothing that JSON lacks
	return text
}

func (p *progress) untried() []owngemm.Config {
	return slices.DeleteFunc(slices.Clone(p.candidates[1:]), func(c owngemm.Config) bool { return p.marks[p.word(c)] })
}

// next takes turns between the likeliest candidate and, to climb, the one most like the winner.
func (p *progress) next() owngemm.Config {
	untried := p.untried()
	if p.Winner == nil || len(untried)%2 == 0 {
		return untried[0]
	}
	return slices.MinFunc(untried, func(a, b owngemm.Config) int { return distance(a, *p.Winner) - distance(b, *p.Winner) })
}

func distance(a, b owngemm.Config) (fields int) {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	for i := range x.NumField() {
		if !x.Field(i).Equal(y.Field(i)) {
			fields++
		}
	}
	return fields
}

// save changes the entry, and then takes in the words that another search may have added.
func (p *progress) save(change func(entry *tunefile.Entry, marks map[string]bool)) error {
	return tunefile.Update(p.path, p.key, func(entry *tunefile.Entry) {
		p.readMarks(entry.Tried)
		change(entry, p.marks)
		var words []string
		for word, set := range p.marks {
			if set {
				words = append(words, word)
			}
		}
		slices.Sort(words)
		entry.Tried = strings.Join(words, " ")
		p.Left = len(p.untried())
	})
}

func (p *progress) readMarks(tried string) {
	p.marks = map[string]bool{}
	for word := range strings.FieldsSeq(tried) {
		p.marks[word] = true
	}
}

// begin notes that c is being tried. A candidate gets two chances to end the process, since the
// first may have been a kill, and is then passed over.
func (p *progress) begin(c owngemm.Config) error {
	return p.save(func(_ *tunefile.Entry, marks map[string]bool) {
		word := p.word(c)
		marks[word], marks[word+begun] = marks[word+begun], !marks[word+begun]
	})
}

// end notes whether c is finished with, and saves it if it has become the winner.
func (p *progress) end(c owngemm.Config, finished bool) error {
	return p.save(func(entry *tunefile.Entry, marks map[string]bool) {
		marks[p.word(c)], marks[p.word(c)+begun] = finished, false
		if finished && p.Winner != nil && *p.Winner == c && !p.outdone(entry) {
			entry.Config, entry.Rate = encode(c), float64(int64(p.After))
			p.saved = entry.Config
		}
	})
}

// outdone reports whether another search has meanwhile saved something faster than our winner.
func (p *progress) outdone(entry *tunefile.Entry) bool {
	return entry.Config != nil && !p.knows(entry.Config) && entry.Rate > p.After
}

// knows reports whether text is the configuration that this search last read or saved.
func (p *progress) knows(text json.RawMessage) bool {
	return slices.Equal(compact(text), compact(p.saved))
}

func compact(text json.RawMessage) []byte {
	text, _ = json.Marshal(text) // it has been parsed before
	return text
}

// withdraw removes the saved configuration, so that the library goes back to its own choice.
func (p *progress) withdraw() error {
	return p.save(func(entry *tunefile.Entry, _ map[string]bool) {
		if p.knows(entry.Config) {
			entry.Config, entry.Rate = nil, 0
		}
	})
}
