package: api
output: types_gen.go
generate:
  models: true
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [SKU, CSV, XLSX, OK]
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
