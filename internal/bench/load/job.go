package load

import (
	"bytes"
	"fmt"
)

// ID stands for an order's id in a request's path or body. Every job that is sent gets ids of the same length that
// were never used before, as a shop's order numbers are.
const ID = idPrefix + "##########"

const idPrefix = "o-"

// Job is what one client does in one turn: its requests are sent one after the other on one connection.
type Job struct {
	Steps []Step
	// Orders is how many orders the job counts for.
	Orders int
	// Units is what the job moves once all its steps are answered rightly.
	Units Units
}

// Units counts stock in the states that an order can leave it in.
type Units struct{ Locked, Sold int64 }

// Add returns the sum of u and v.
func (u Units) Add(v Units) Units { return Units{Locked: u.Locked + v.Locked, Sold: u.Sold + v.Sold} }

// Step is a request, ready to be written to a socket, and the answer that it must get.
type Step struct {
	request []byte
	idsAt   []int
	want    Answer
}

// Answer describes a right answer.
type Answer struct {
	Status int
	// Mark occurs in the body once for each of the job's orders.
	Mark []byte
	// NamesID is set if the body must also hold the request's last id.
	NamesID bool
}

// NewStep builds a request with a JSON body, if any. The first [ID] in it becomes the job's first id, and so on.
func NewStep(method, path string, body []byte, want Answer, headers ...string) Step {
	request := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: 127.0.0.1\r\n", method, path)
	for _, header := range headers {
		request = append(request, header+"\r\n"...)
	}
	if len(body) > 0 {
		request = append(request, "Content-Type: application/json\r\n"...)
	}
	request = fmt.Appendf(request, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return stepOf(request, want)
}

func stepOf(request []byte, want Answer) Step {
	step := Step{request: request, want: want}
	for from := 0; ; from += len(ID) {
		skip := bytes.Index(request[from:], []byte(ID))
		if skip < 0 {
			return step
		}
		from += skip
		step.idsAt = append(step.idsAt, from)
	}
}

// fill copies the request into buffer with ids from firstID on, and returns it and its last id.
func (s Step) fill(buffer []byte, firstID uint64) (request, lastID []byte) {
	request = append(buffer[:0], s.request...)
	for i, at := range s.idsAt {
		lastID = request[at : at+len(ID)]
		number := firstID + uint64(i)
		for digit := len(ID) - 1; digit >= len(idPrefix); digit-- {
			lastID[digit] = '0' + byte(number%10)
			number /= 10
		}
	}
	return request, lastID
}

func (a Answer) matches(status int, body, lastID []byte, orders int) bool {
	return status == a.Status && bytes.Count(body, a.Mark) == orders && (!a.NamesID || bytes.Contains(body, lastID))
}
