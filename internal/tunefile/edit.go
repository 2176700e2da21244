package tunefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// object is a JSON object that keeps its members' order and spelling, known to us or not.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

func (o *object) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var name json.Token
		var value json.RawMessage
		if name, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
			*o = append(*o, member{fmt.Sprint(name), value})
		}
	}
	return err
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		name, err := json.Marshal(m.name)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(name, ":%s", m.value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// without drops members by name, in any letter case, since that is how they are read.
func (o object) without(names ...string) object {
	return slices.DeleteFunc(o, func(m member) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, m.name) })
	})
}

// withEntry returns a file that has parsed, with entry at the given place or just past its last.
func withEntry(text []byte, at int, entry Entry) ([]byte, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = fmt.Appendf(nil, `{"format": %d}`, format)
	}
	var file, known object
	var body struct{ Entries []object }
	encoded, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(json.Unmarshal(text, &file), json.Unmarshal(text, &body), json.Unmarshal(encoded, &known)); err != nil {
		return nil, err
	}
	if at == len(body.Entries) {
		body.Entries = append(body.Entries, nil)
	}
	unknown := body.Entries[at].without("backend", "vendor", "device", "arch", "op", "in", "out", "class", "config", "rate", "tried")
	body.Entries[at] = slices.Concat(known, unknown)
	entries, err := json.Marshal(body.Entries)
	if err != nil {
		return nil, err
	}
	text, err = json.MarshalIndent(append(file.without("entries"), member{"entries", entries}), "", "  ")
	return append(text, '\n'), err
}
