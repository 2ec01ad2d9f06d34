# Set two variables in the repository's settings: VARVE_REPOSITORY, the address to clone Varve
# from, and VARVE_REF, the tag or the commit to build.
name: varve
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - name: Install Varve
        env:
          VARVE_REPOSITORY: ${{ vars.VARVE_REPOSITORY }}
          VARVE_REF: ${{ vars.VARVE_REF }}
        run: |
          git clone --quiet "${VARVE_REPOSITORY:?is not set}" "$RUNNER_TEMP/varve"
          git -C "$RUNNER_TEMP/varve" checkout --quiet "${VARVE_REF:?is not set}"
          "$RUNNER_TEMP/varve/dev" build
          echo "$RUNNER_TEMP/varve/build" >>"$GITHUB_PATH"
      - run: varve check scenarios --strict --junit check.xml --traces failed
      # A shared runner's times mean little, so only work and memory are judged.
      - run: varve bench scenarios --target scenarios/target.json --work-only --strict --junit bench.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: failed
          path: |
            check.xml
            bench.xml
            failed/
