// fixture: run --wall
package main

import (
	"net"
	"os"
	"os/exec"
	"time"
)

func main() {
	if len(os.Args) > 1 {
		time.Sleep(100 * time.Millisecond)
		return
	}
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	go func() {
		conn, _ := listener.Accept()
		time.Sleep(100 * time.Millisecond)
		conn.Write([]byte{0})
		listener.Accept() // not io-wait
	}()
	conn, _ := net.Dial("tcp", listener.Addr().String())
	conn.Read([]byte{0})                    // want io-wait "waits for the network once"
	exec.Command(os.Args[0], "child").Run() // want io-wait "a child process"
}
