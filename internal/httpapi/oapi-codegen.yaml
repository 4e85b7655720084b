package: httpapi
output: routes_gen.go
generate:
  echo-server: true
additional-imports:
  - {alias: ., package: github.com/stocklock/stocklock/api}
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, CSV, XLSX, OK]
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
