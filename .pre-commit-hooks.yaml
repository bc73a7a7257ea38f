# Both hooks run the seatbelt that is on the PATH.
- id: seatbelt-lint
  name: seatbelt lint
  description: Finds errors, failing examples and rules that never fire in .seatbelt files.
  entry: seatbelt lint --strict
  language: system
  files: \.seatbelt$
  # A change to one file can break another that uses it, so all are checked.
  pass_filenames: false
- id: seatbelt-fmt
  name: seatbelt fmt
  description: Lays .seatbelt files out in the standard way.
  entry: seatbelt fmt
  language: system
  files: \.seatbelt$
