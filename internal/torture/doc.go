// Package torture has only tests. They run real nodes against real MySQL, etcd
// and Redis, through toxiproxy, and break one thing at a time under load. What
// the clients sent and saw is checked with Porcupine, and then the books are audited.
//
// `make test` runs a short form with a fixed seed, and `make torture` a long one.
// A seed fixes what each client asks for, but not how the processes interleave.
package torture
