# Checks a project's .seatbelt files on each pull request. Set two repository variables:
#   SEATBELT_URL     where you keep seatbelt-VERSION-linux-x86_64.tar.gz
#   SEATBELT_SHA256  its checksum, from SHA256SUMS
name: policy
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install seatbelt
        env:
          SEATBELT_URL: ${{ vars.SEATBELT_URL }}
          SEATBELT_SHA256: ${{ vars.SEATBELT_SHA256 }}
        run: |
          mkdir "$RUNNER_TEMP/seatbelt"
          cd "$RUNNER_TEMP/seatbelt"
          curl --fail --silent --show-error --location --output seatbelt.tar.gz "${SEATBELT_URL:?}"
          echo "${SEATBELT_SHA256:?}  seatbelt.tar.gz" | sha256sum --check
          tar -xf seatbelt.tar.gz --strip-components=1
          echo "$PWD/bin" >>"$GITHUB_PATH"
      - run: seatbelt update
      - run: seatbelt lint --strict --format github
      - run: seatbelt fmt --check
