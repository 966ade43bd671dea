package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for b.Loop() {
		constantSetup("name")
		variableSetup("a|b")
		setupOnce()
		capturing("name")
		changed(7)
		fromASetting()
		filledByAHelper("name")
		capturingAfterwards("name")
		changedThroughAPart()
		changedInAField(new(route))
		changedByTheCaller()
		configured()
		fromASettingThatIsSet()
		replacesByAnArgument("xy")
	}
}
