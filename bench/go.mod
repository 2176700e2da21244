module github.com/accel/accel/bench

go 1.26.0

require github.com/accel/accel v0.0.0

require (
	github.com/stretchr/testify v1.12.1 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/accel/accel => ..
