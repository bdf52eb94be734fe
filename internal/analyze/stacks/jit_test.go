package stacks

import (
	"testing"

	"cltrace/report"
)

func TestNamesFromPerfMaps(t *testing.T) {
	for name, want := range map[string]report.Frame{
		"native int [Camera] Camera::Allocate(uint32)[QuickJitted]": {
			Function: "Camera.Allocate", Module: "Camera.dll", Language: "dotnet",
		},
		"instance class [System.Runtime]System.String[] [My App] My.Pool`1+Slot[System.__Canon]::<Fill>b__0(!0[])": {
			Function: "My.Pool`1+Slot[System.__Canon].<Fill>b__0", Module: "My App.dll", Language: "dotnet",
		},
		"int32 [Camera] dynamicClass::IL_STUB_PInvoke(uint32,native int&)[Optimized]": {
			Function: "IL_STUB_PInvoke", Module: "Camera.dll", Interpreter: true,
		},
		"JS:*allocate /my app/app.js:12:18": {Function: "allocate", Module: "/my app/app.js", Language: "jit"},
		"JS:~ /app.js:1:1":                  {Function: "(anonymous)", Module: "/app.js", Language: "jit"},
		"JS:^Module._load node:internal/modules/cjs/loader:1003:24": {
			Function: "Module._load", Module: "node:internal/modules/cjs/loader", Interpreter: true,
		},
		"Camera:Allocate (uint)": {Function: "Camera:Allocate (uint)", Language: "jit"},
		"":                       {Language: "jit"},
	} {
		if got := jitFrame(name); *got != want {
			t.Errorf("%q gives %+v, want %+v", name, got, want)
		}
	}
}
