package load

import (
	"bytes"
	"slices"
)

// withKey returns copies of jobs whose requests have an API key.
func withKey(jobs []Job, key string) []Job {
	header := []byte("Authorization: Bearer " + key + "\r\n")
	jobs = slices.Clone(jobs)
	for i := range jobs {
		jobs[i].Steps = slices.Clone(jobs[i].Steps)
		for j, step := range jobs[i].Steps {
			firstHeader := bytes.IndexByte(step.request, '\n') + 1
			jobs[i].Steps[j] = stepOf(slices.Concat(step.request[:firstHeader], header, step.request[firstHeader:]), step.want)
		}
	}
	return jobs
}
