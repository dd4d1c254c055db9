# A card's diagnostics depend on other files, so both hooks look at the whole project. Name another with `args: [SRC]`.
- id: ankigen-check
  name: ankigen check
  description: Report errors and lint warnings in the cards.
  entry: ankigen check
  language: python
  pass_filenames: false
  always_run: true

- id: ankigen-build
  name: ankigen build
  description: Build the package, and stop the commit if that changed ankigen.lock.
  entry: ankigen build
  language: python
  pass_filenames: false
  always_run: true
