package sim

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strings"
)

// sync serves the file transfer protocol.
func (p *Phone) sync(ctx context.Context, l *link) {
	for {
		id, name, err := readSync(l)
		if err != nil || p.thawed(ctx) != nil {
			return
		}
		switch id {
		case "SEND":
			name := string(name)
			p.receive(ctx, l, name[:max(strings.LastIndex(name, ","), 0)])
		case "RECV":
			data, ok := p.files.Read(string(name))
			if !ok {
				writeSync(l, "FAIL", []byte("open failed: No such file or directory"))
				return
			}
			for part := range slices.Chunk(data, largestPacket) {
				writeSync(l, "DATA", part)
			}
			writeSync(l, "DONE", nil)
		case "STAT":
			var stat [3]uint32 // mode, size and time
			if info, err := p.files.Stat(string(name)); err == nil && info.IsDir() {
				stat[0] = 0o040771
			} else if err == nil {
				stat[0], stat[1] = 0o100644, uint32(info.Size())
			}
			reply, _ := binary.Append([]byte("STAT"), binary.LittleEndian, stat)
			_, _ = l.Write(reply)
		case "QUIT":
			return
		default:
			p.unknown("sync " + id)
			return
		}
	}
}

func (p *Phone) receive(ctx context.Context, l *link, name string) {
	var content []byte
	for {
		id, data, err := readSync(l)
		if err != nil {
			return
		} else if id == "DONE" {
			break
		}
		content = append(content, data...)
	}
	if pause(ctx, transferTime(len(content), p.options.Costs.Link)) != nil {
		return
	}
	if err := p.files.Write(name, content); err != nil {
		writeSync(l, "FAIL", []byte("couldn't create file: "+err.Error()))
	} else {
		writeSync(l, "OKAY", nil)
	}
}

func readSync(r io.Reader) (id string, data []byte, err error) {
	var header [8]byte
	if _, err = io.ReadFull(r, header[:]); err != nil {
		return "", nil, err
	}
	id, size := string(header[:4]), binary.LittleEndian.Uint32(header[4:])
	if id == "DONE" { // its number is a time
		return id, nil, nil
	} else if size > largestPacket {
		return "", nil, io.ErrShortBuffer
	}
	data = make([]byte, size)
	_, err = io.ReadFull(r, data)
	return id, data, err
}

func writeSync(w io.Writer, id string, data []byte) {
	_, _ = w.Write(append(binary.LittleEndian.AppendUint32([]byte(id), uint32(len(data))), data...))
}
