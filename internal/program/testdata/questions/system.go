//go:build !never

package questions

const onThisSystem = 1
