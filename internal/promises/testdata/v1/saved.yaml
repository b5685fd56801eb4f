# As an editor on Windows saves it: a byte-order mark, CRLF and other letter case.
VARS:
  Out:
Blocks:
  In: {Type: File_Source, PATH: four.cu8, Format: CU8, Rate: 250K}
  Float: {TYPE: Convert, To: CF32}
  Table: {type: PRINT, path: "${out}/table"}
Connect: in -> FLOAT.IN -> table
