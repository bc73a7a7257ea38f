# Checks a project's .seatbelt files on each pull request.
# Set the repository variables SEATBELT_REPOSITORY (owner/name) and SEATBELT_COMMIT to the seatbelt to build.
name: policy
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: .seatbelt-source/build/seatbelt
          key: seatbelt-${{ vars.SEATBELT_COMMIT }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.SEATBELT_REPOSITORY }}
          ref: ${{ vars.SEATBELT_COMMIT }}
          path: .seatbelt-source
      - if: steps.cache.outputs.cache-hit != 'true'
        run: .seatbelt-source/tools/build
      - run: .seatbelt-source/build/seatbelt lint --strict --format github
      - run: .seatbelt-source/build/seatbelt fmt --check
