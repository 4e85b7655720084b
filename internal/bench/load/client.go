package load

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// jobTimeout is far past the slowest scheme's own time limit, so it ends only a job that hangs.
	jobTimeout = time.Minute
	// readBufferBytes takes most answers in one read.
	readBufferBytes = 32 << 10
)

// client is one connection, with buffers that it reuses.
type client struct {
	addr    string
	conn    net.Conn
	reader  *bufio.Reader
	request []byte
	// response is read without allocating, which net/http cannot do.
	response fasthttp.Response
}

func (c *client) connect() error {
	conn, err := net.DialTimeout("tcp", c.addr, jobTimeout)
	if err != nil {
		return err
	}
	c.conn, c.reader = conn, bufio.NewReaderSize(conn, readBufferBytes)
	return nil
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}

// do runs a job, and returns an error unless every answer is right.
func (c *client) do(job *Job, firstID uint64) error {
	if c.conn == nil {
		if err := c.connect(); err != nil {
			return err
		}
	}
	if err := c.conn.SetDeadline(time.Now().Add(jobTimeout)); err != nil {
		return err
	}
	for _, step := range job.Steps {
		var lastID []byte
		c.request, lastID = step.fill(c.request, firstID)
		if err := c.exchange(); err != nil {
			c.close()
			return err
		}
		if status, body := c.response.StatusCode(), c.response.Body(); !step.want.matches(status, body, lastID, job.Orders) {
			return fmt.Errorf("%d %.200s", status, bytes.TrimSpace(body))
		}
	}
	return nil
}

func (c *client) exchange() error {
	if _, err := c.conn.Write(c.request); err != nil {
		return err
	}
	return c.response.Read(c.reader)
}
