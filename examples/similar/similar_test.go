package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
)

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}

func runOn(folder string, top int, below float64) (stdout, stderr string, err error) {
	var out, log strings.Builder
	err = run(options{folder: folder, device: "cpu:0", top: top, below: below}, &out, &log)
	return out.String(), log.String(), err
}

func TestRanksByTFIDF(t *testing.T) {
	folder := writeFolder(t, map[string]string{"a": "red green", "b": "red blue", "sub/é": "Green, red!", "z": "other"})
	stdout, _, err := runOn(folder, 4, 2)
	require.NoError(t, err)
	// Unrounded, the weights 1+ln(4/3), 1+ln(4/2) and 1+ln(4/1) give a and b a cosine of 0.2875.
	assert.Regexp(t, "^1.0000\ta\tsub/é\n0.28..\ta\tb\n0.28..\tb\tsub/é\n0.0000\ta\tz\n$", stdout)

	stdout, _, err = runOn(folder, 1, 1)
	require.NoError(t, err)
	assert.Regexp(t, "^0.28..\ta\tb\n$", stdout)
}

func TestSkipsWhatIsNotText(t *testing.T) {
	folder := writeFolder(t, map[string]string{"a": "one", "b": "one", "empty": "", "dashes": "--\n", "image": "one\x00", ".git/c": "one"})
	link := filepath.Join(folder, "loop")
	if err := os.Symlink(folder, link); err != nil {
		t.Skip(err)
	}
	stdout, stderr, err := runOn(link, math.MaxInt, 2)
	require.NoError(t, err)
	assert.Equal(t, "1.0000\ta\tb\n", stdout)
	assert.Contains(t, stderr, "skipped 1 binary, 1 hidden, 1 linked or special, 2 without words\n")
}

func TestWarnsOfUnreadableFiles(t *testing.T) {
	var log strings.Builder
	reportSkipped(&log, []document{{path: "two\nlines", skip: &os.PathError{Op: "open", Path: "x", Err: os.ErrPermission}}})
	assert.Equal(t, `cannot read "two\nlines": permission denied`, strings.TrimSpace(log.String()))
}

func TestUnusableFolders(t *testing.T) {
	folder := writeFolder(t, map[string]string{"only": "word"})
	_, _, err := runOn(folder, 1, 2)
	assert.EqualError(t, err, "a pair needs two text files, and "+folder+" has 1")
	_, _, err = runOn(filepath.Join(folder, "missing"), 1, 2)
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, _, err = runOn(filepath.Join(folder, "only"), 1, 2)
	assert.ErrorContains(t, err, "cannot read the folder")
}

func TestReadsGoSourceByDefault(t *testing.T) {
	t.Setenv("GOROOT", writeFolder(t, map[string]string{"src/a.go": "package a", "src/b.go": "package a", "VERSION": "package a"}))
	stdout, _, err := runOn("", 5, 2)
	require.NoError(t, err)
	assert.Equal(t, "1.0000\ta.go\tb.go\n", stdout)

	t.Setenv("GOROOT", "")
	t.Setenv("PATH", "")
	_, _, err = runOn("", 5, 2)
	assert.ErrorContains(t, err, "name a folder")
}

func TestWords(t *testing.T) {
	c := newCounter()
	count := func(text string) []term {
		terms, err := c.count(iotest.HalfReader(strings.NewReader(text)))
		require.NoError(t, err)
		return terms
	}
	want := count("é a\né")
	require.Len(t, want, 2)
	assert.Equal(t, []uint32{2, 1}, []uint32{want[0].count, want[1].count})
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeffé a\r\né\r\n",
		"UTF-16LE":     "\xff\xfe\xe9\x00 \x00a\x00\n\x00\xe9\x00",
		"UTF-16BE":     "\xfe\xff\x00\xe9\x00 \x00a\x00\n\x00\xe9",
		"decomposed":   "e\u0301 a e\u0301",
		"capitals":     "“É”\u00a0A—É",
		"invalid":      "é\xffa é\xc3",
	} {
		assert.Equal(t, want, count(text), name)
	}
	assert.Equal(t, count("go 语 言 x"), count("Go语言x"))

	// Chunks end inside words, and inside characters.
	assert.Equal(t, []term{{count("привет")[0].word, 50_000}}, count(strings.Repeat("привет ", 50_000)))

	_, err := c.count(strings.NewReader(strings.Repeat("text ", 20_000) + "\x00"))
	assert.Equal(t, errBinary, err)
	assert.Equal(t, want, count("é a é"), "nothing of a skipped file is left")
}

// Many of these documents are equal, so the order rests on the breaking of ties.
func TestEveryDeviceAndBlockSizeMatchesPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	docs := make([]document, 75)
	for i := range docs {
		for range 3 {
			docs[i].terms = append(docs[i].terms, term{word: random.Uint32N(7) * 99991, count: 1})
		}
	}
	v := vectorize(docs)
	var all []pair
	for a := range docs {
		for b := a + 1; b < len(docs); b++ {
			var dot float64
			for k := range dimensions {
				dot += float64(v.weights[a*dimensions+k]) * float64(v.weights[b*dimensions+k])
			}
			all = append(all, pair{a, b, max(dot, 0) / math.Sqrt(v.squares[a]*v.squares[b])})
		}
	}

	defer func(usual int) { blockElements = usual }(blockElements)
	for _, device := range accel.Devices() {
		h, err := device.Open()
		require.NoError(t, err)
		for _, blockElements = range []int{1, 2000, 1 << 20} {
			for _, top := range []int{1, 100, 5000} {
				got, err := mostAlike(h, v, top, 2)
				require.NoError(t, err)
				assert.Equal(t, best(all, top), got, fmt.Sprint(device, blockElements, top))
			}
		}
		require.NoError(t, h.Close())
	}
}
