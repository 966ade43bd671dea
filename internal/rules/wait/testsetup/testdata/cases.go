// fixture: test
package fixture

import "crypto/sha256"

func stretch(seed string, rounds int) []byte {
	sum := sha256.Sum256([]byte(seed))
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
	return sum[:]
}
