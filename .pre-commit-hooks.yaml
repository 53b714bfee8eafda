- id: boundcheck
  name: boundcheck
  description: Check the bounds in claims files
  entry: boundcheck check
  language: python
  files: (^|/)[^/]*claims[^/]*\.toml$
  require_serial: true
- id: boundcheck-manuscript
  name: boundcheck (manuscript)
  description: Check the marked displays of a manuscript; name its main file in args
  entry: boundcheck check
  language: python
  files: \.(tex|sty|cls)$
  pass_filenames: false
  args: [main.tex]
