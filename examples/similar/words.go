package main

import (
	"bufio"
	"bytes"
	"io"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Words are hashed to numbers below vocabulary.
const (
	vocabularyBits = 20
	vocabulary     = 1 << vocabularyBits
)

// term is a word, and how often a document has it.
type term struct{ word, count uint32 }

// counter counts the words of one text after another, reusing its memory.
type counter struct {
	raw, text *bufio.Reader
	counts    []uint32 // by word
	seen      []uint32 // the words whose count is not zero
	hash      uint64   // of the word being read; zero between words
}

func newCounter() *counter {
	const chunk = 64 << 10
	return &counter{raw: bufio.NewReaderSize(nil, chunk), text: bufio.NewReaderSize(nil, chunk), counts: make([]uint32, vocabulary)}
}

// count reads UTF-8, or UTF-16 with a byte order mark, a chunk at a time.
func (c *counter) count(r io.Reader) ([]term, error) {
	c.raw.Reset(r)
	c.text.Reset(transform.NewReader(c.raw, transform.Chain(textunicode.BOMOverride(transform.Nop), norm.NFC)))
	for {
		chunk, err := c.text.Peek(c.text.Size())
		if bytes.IndexByte(chunk, 0) >= 0 {
			err = errBinary
		} else {
			_, _ = c.text.Discard(c.scan(chunk)) // what has been peeked at is there to discard
		}
		if err == io.EOF {
			return c.takeTerms(), nil
		} else if err != nil {
			c.takeTerms()
			return nil, err
		}
	}
}

// scan returns how much of text it used, which is all but a character that is cut short.
func (c *counter) scan(text []byte) (used int) {
	hash := c.hash
	for used < len(text) {
		letter, size := rune(asciiLetters[text[used]]), 1
		if text[used] >= utf8.RuneSelf {
			if !utf8.FullRune(text[used:]) {
				break
			}
			letter, size = utf8.DecodeRune(text[used:])
			if letter = fold(letter); unicode.In(letter, unspacedScripts...) {
				c.add(hash)
				hash, letter = extend(0, letter), 0
			}
		}
		if used += size; letter != 0 {
			hash = extend(hash, letter)
		} else if hash != 0 {
			c.add(hash)
			hash = 0
		}
	}
	c.hash = hash
	return used
}

// unspacedScripts put no spaces between words, so each of their characters counts as one.
var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai}

// fold returns r without its case, or zero if it is no part of a word.
func fold(r rune) rune {
	if r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
		return unicode.ToLower(unicode.ToUpper(r))
	}
	return 0
}

var asciiLetters = func() (folded [256]byte) {
	for r := range rune(utf8.RuneSelf) {
		folded[r] = byte(fold(r))
	}
	return folded
}()

func extend(hash uint64, letter rune) uint64 { return (hash ^ uint64(letter)) * 0x9e3779b97f4a7c15 }

func (c *counter) add(hash uint64) {
	if hash == 0 {
		return
	}
	word := uint32(hash >> (64 - vocabularyBits))
	if c.counts[word]++; c.counts[word] == 1 {
		c.seen = append(c.seen, word)
	}
}

// takeTerms ends the text, and leaves the counter ready for the next.
func (c *counter) takeTerms() []term {
	c.add(c.hash)
	terms := make([]term, len(c.seen))
	for i, word := range c.seen {
		terms[i], c.counts[word] = term{word, c.counts[word]}, 0
	}
	c.seen, c.hash = c.seen[:0], 0
	return terms
}
