package plugin

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// Message is a run of integers and strings. An integer has eight bytes, least
// significant first, and a string follows its length. The first string is the verb.
//
// The plug-in asks, and the engine answers "reply" and more, or "fail" and why:
//
//	pipeline SOURCE TRIPLE CPU (PASS HELD)*   reply (INDEX REPLACES VERIFIES SCREENS KEYS)*, a stop for each, with keys for its headers
//	matters STOP NAME*                        reply, and for each opcode or class whether a function with it is wanted
//	function STOP MODULE MIR                  reply EDIT*
//	refused STOP COMPLAINT                    fail
//	end FUNCTIONS                             reply
//
// Before it answers, the engine may ask in turn:
//
//	has-pass NAME        0 or 1
//	source INSTRUCTION   FILE LINE COLUMN, where a line of 0 means that there is none
//	header KEY           a MIR document with that key of the function's header
//	module-asm           the module's own assembly
//	warn INSTRUCTION ROW TEXT   1 if the compiler has given the warning at that row of inline assembly, and otherwise 0
type Message struct{ bytes []byte }

// NewMessage starts a message.
func NewMessage(verb string) *Message { return new(Message).Text(verb) }

// Int appends integers.
func (m *Message) Int(numbers ...int) *Message {
	for _, n := range numbers {
		m.bytes = binary.LittleEndian.AppendUint64(m.bytes, uint64(n))
	}
	return m
}

// Bool appends 0 or 1.
func (m *Message) Bool(b bool) *Message {
	if b {
		return m.Int(1)
	}
	return m.Int(0)
}

// Text appends a string.
func (m *Message) Text(text string) *Message {
	m.bytes = append(m.Int(len(text)).bytes, text...)
	return m
}

// Ended reports whether all has been taken. From there on, integers are 0 and strings empty.
func (m *Message) Ended() bool { return len(m.bytes) == 0 }

func (m *Message) take(size int) (taken []byte) {
	size = min(max(size, 0), len(m.bytes))
	taken, m.bytes = m.bytes[:size], m.bytes[size:]
	return taken
}

// TakeInt takes the next integer.
func (m *Message) TakeInt() int {
	var word [8]byte
	copy(word[:], m.take(len(word)))
	return int(binary.LittleEndian.Uint64(word[:]))
}

// TakeBytes takes the next string without copying it.
func (m *Message) TakeBytes() []byte { return m.take(m.TakeInt()) }

// TakeText takes the next string.
func (m *Message) TakeText() string { return string(m.TakeBytes()) }

// Channel is the engine's end of the connection for one module. Each message travels as one string.
type Channel struct {
	to     io.Writer
	from   *bufio.Reader
	buffer []byte
}

// NewChannel returns the channel on a connection.
func NewChannel(connection io.ReadWriter) *Channel {
	return &Channel{to: connection, from: bufio.NewReaderSize(connection, 64<<10)}
}

// maxMessage is above the longest function that the MIR reader takes.
const maxMessage = 1<<30 + 1<<20

// Receive returns the next message, which lasts until the one after it.
func (c *Channel) Receive() (*Message, error) {
	var size uint64
	if err := binary.Read(c.from, binary.LittleEndian, &size); err != nil {
		return nil, err
	} else if size > maxMessage {
		return nil, errors.New("this is no message of the plug-in, or a function is larger than the limit of 1 GiB")
	}
	c.buffer = slices.Grow(c.buffer[:0], int(size))[:size]
	_, err := io.ReadFull(c.from, c.buffer)
	return &Message{c.buffer}, err
}

// Send sends a message.
func (c *Channel) Send(m *Message) error {
	_, err := c.to.Write(append(new(Message).Int(len(m.bytes)).bytes, m.bytes...))
	return err
}

// Ask returns the answer to a question. If the compiler has gone, that is empty and the next Receive fails.
func (c *Channel) Ask(question *Message) *Message {
	if c.Send(question) == nil {
		if answer, err := c.Receive(); err == nil {
			return answer
		}
	}
	return new(Message)
}
