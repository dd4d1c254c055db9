# Checks pull requests, keeps ankigen.lock current on the default branch, and publishes a release for each tag.
# Each directory with an ankigen.toml is a project.
name: Deck

on:
  pull_request:
  push:
    branches: ["**"]
    tags: ["**", "!-**"]
  workflow_dispatch:

env:
  # What pip installs: "ankigen @ git+https://HOST/PATH@COMMIT", or a path in this repository.
  # ankigen is not on PyPI, so its bare name would install a stranger's package.
  ANKIGEN: "."
  # The released file. That of a project in a subdirectory has the directory's name appended.
  PACKAGE: "bayesian-inference.apkg"
  # Directories whose projects are not checked or released, separated by spaces.
  EXCLUDE: "examples tests"

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # This can write nothing, so it is safe for forks. A stale lock is not an error here: the next job updates it.
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install ankigen
        run: |
          if [ -z "$ANKIGEN" ] || ! python -m pip install --quiet "$ANKIGEN"; then
            echo "::error::Cannot install ankigen. At the top of this workflow, set ANKIGEN to a public address of it, or to a wheel in this repository."
            exit 1
          fi
      - name: Define shell functions
        run: |
          cat > "$RUNNER_TEMP/functions.sh" << 'END'
          # Runs its arguments for each project, with `src` and `package` set. Fails at the end if any run failed.
          for_each_project() {
            local LC_ALL=C file directory name excluded pathspecs sources=() status=0
            pathspecs=(':(glob)**/ankigen.toml' ankigen.lock source/ankigen.lock)
            read -ra excluded <<< "$EXCLUDE"
            git ls-files -z -- "${pathspecs[@]}" "${excluded[@]/#/:(exclude)}" > "$RUNNER_TEMP/files" || exit
            if [ ! -s "$RUNNER_TEMP/files" ]; then printf 'ankigen.toml\0' > "$RUNNER_TEMP/files"; fi
            while IFS= read -r -d '' file; do
              directory=$(dirname "./$file")
              if [ -d "$directory/source" ]; then directory+=/source; fi
              sources+=("$directory")
            done < "$RUNNER_TEMP/files"
            mapfile -d '' sources < <(printf '%s\0' "${sources[@]}" | sort -zu)
            for src in "${sources[@]}"; do
              name=${src%/source}
              name=${name#.}
              # GitHub renames a file with other characters, and two projects must not share a name.
              if [[ $name == *[^A-Za-z0-9/_\ -]* ]]; then name+=-$(printf %s "$name" | cksum | cut -d ' ' -f 1); fi
              package=${PACKAGE%.apkg}$(printf %s "$name" | tr -cs A-Za-z0-9_ -).apkg
              "$@" || status=1
            done
            return $status
          }
          # Ends the job if gh fails: an error must not pass for a missing release.
          query_releases() {
            if gh release "$@" > "$RUNNER_TEMP/view"; then return; fi
            echo "::error::Cannot look up the releases on GitHub. Run this job again."
            exit 1
          }
          # Writes the result of the jq filter $2 on the release of the tag $1 to a file. Fails if there is none.
          view_release() {
            # `gh release view` says "release not found" after some server errors too, so the list decides.
            query_releases list --limit 10000 --json tagName --jq '.[].tagName'
            grep -qxF -- "$1" "$RUNNER_TEMP/view" || return 1
            query_releases view --json assets,body,isDraft --jq "$2" -- "$1"
          }
          END
      - name: Check the cards
        run: |
          source "$RUNNER_TEMP/functions.sh"
          check_project() { ankigen check "${src:?}" --format github; }
          for_each_project check_project

  # Whoever edits a card in the browser cannot run ankigen.
  lock:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency: ankigen-lock
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # ankigen looks at earlier releases
          lfs: true
          persist-credentials: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install ankigen
        run: |
          if [ -z "$ANKIGEN" ] || ! python -m pip install --quiet "$ANKIGEN"; then
            echo "::error::Cannot install ankigen. At the top of this workflow, set ANKIGEN to a public address of it, or to a wheel in this repository."
            exit 1
          fi
      - name: Define shell functions
        run: |
          cat > "$RUNNER_TEMP/functions.sh" << 'END'
          # Runs its arguments for each project, with `src` and `package` set. Fails at the end if any run failed.
          for_each_project() {
            local LC_ALL=C file directory name excluded pathspecs sources=() status=0
            pathspecs=(':(glob)**/ankigen.toml' ankigen.lock source/ankigen.lock)
            read -ra excluded <<< "$EXCLUDE"
            git ls-files -z -- "${pathspecs[@]}" "${excluded[@]/#/:(exclude)}" > "$RUNNER_TEMP/files" || exit
            if [ ! -s "$RUNNER_TEMP/files" ]; then printf 'ankigen.toml\0' > "$RUNNER_TEMP/files"; fi
            while IFS= read -r -d '' file; do
              directory=$(dirname "./$file")
              if [ -d "$directory/source" ]; then directory+=/source; fi
              sources+=("$directory")
            done < "$RUNNER_TEMP/files"
            mapfile -d '' sources < <(printf '%s\0' "${sources[@]}" | sort -zu)
            for src in "${sources[@]}"; do
              name=${src%/source}
              name=${name#.}
              # GitHub renames a file with other characters, and two projects must not share a name.
              if [[ $name == *[^A-Za-z0-9/_\ -]* ]]; then name+=-$(printf %s "$name" | cksum | cut -d ' ' -f 1); fi
              package=${PACKAGE%.apkg}$(printf %s "$name" | tr -cs A-Za-z0-9_ -).apkg
              "$@" || status=1
            done
            return $status
          }
          # Ends the job if gh fails: an error must not pass for a missing release.
          query_releases() {
            if gh release "$@" > "$RUNNER_TEMP/view"; then return; fi
            echo "::error::Cannot look up the releases on GitHub. Run this job again."
            exit 1
          }
          # Writes the result of the jq filter $2 on the release of the tag $1 to a file. Fails if there is none.
          view_release() {
            # `gh release view` says "release not found" after some server errors too, so the list decides.
            query_releases list --limit 10000 --json tagName --jq '.[].tagName'
            grep -qxF -- "$1" "$RUNNER_TEMP/view" || return 1
            query_releases view --json assets,body,isDraft --jq "$2" -- "$1"
          }
          END
      - name: Check the cards
        run: |
          source "$RUNNER_TEMP/functions.sh"
          check_project() { ankigen check "${src:?}" --format github; }
          for_each_project check_project
      - name: Find the last release
        id: last
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          source "$RUNNER_TEMP/functions.sh"
          # Learners never got a draft, a tag whose run failed, or the one being built. Only this copy forgets them.
          is_released='(.isDraft | not) and any(.assets[]; .name | endswith(".apkg"))'
          while tag=$(git describe --tags --abbrev=0 2> /dev/null); do
            if [ "refs/tags/$tag" != "$GITHUB_REF" ] &&
              view_release "$tag" "$is_released" && grep -qx true "$RUNNER_TEMP/view"; then
              echo "revision=refs/tags/$tag" >> "$GITHUB_OUTPUT"
              exit
            fi
            git tag --delete -- "$tag"
          done
          echo "revision=$(git hash-object -t tree /dev/null)" >> "$GITHUB_OUTPUT" # no files: every card is new
      - name: Commit the lock
        run: |
          source "$RUNNER_TEMP/functions.sh"
          # shellcheck disable=SC2317,SC2329
          build_project() { ankigen build "${src:?}" --no-locked -o "$RUNNER_TEMP/${package:?}"; }
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          # If somebody pushes meanwhile, start again from their commit.
          for _ in 1 2 3 4 5; do
            git fetch --quiet --no-tags origin "$GITHUB_REF"
            git reset --quiet --hard FETCH_HEAD
            for_each_project build_project
            git add --force -- ':(glob)**/ankigen.lock'
            if git diff --cached --quiet; then exit; fi
            git commit --quiet -m "Update ankigen.lock"
            if git push origin "HEAD:$GITHUB_REF"; then exit; fi
          done
          echo "::error::Cannot push ankigen.lock. Let this workflow push to the branch, or run 'ankigen build' and commit the lock yourself."
          exit 1

  release:
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # ankigen looks at earlier releases
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install ankigen
        run: |
          if [ -z "$ANKIGEN" ] || ! python -m pip install --quiet "$ANKIGEN"; then
            echo "::error::Cannot install ankigen. At the top of this workflow, set ANKIGEN to a public address of it, or to a wheel in this repository."
            exit 1
          fi
      - name: Define shell functions
        run: |
          cat > "$RUNNER_TEMP/functions.sh" << 'END'
          # Runs its arguments for each project, with `src` and `package` set. Fails at the end if any run failed.
          for_each_project() {
            local LC_ALL=C file directory name excluded pathspecs sources=() status=0
            pathspecs=(':(glob)**/ankigen.toml' ankigen.lock source/ankigen.lock)
            read -ra excluded <<< "$EXCLUDE"
            git ls-files -z -- "${pathspecs[@]}" "${excluded[@]/#/:(exclude)}" > "$RUNNER_TEMP/files" || exit
            if [ ! -s "$RUNNER_TEMP/files" ]; then printf 'ankigen.toml\0' > "$RUNNER_TEMP/files"; fi
            while IFS= read -r -d '' file; do
              directory=$(dirname "./$file")
              if [ -d "$directory/source" ]; then directory+=/source; fi
              sources+=("$directory")
            done < "$RUNNER_TEMP/files"
            mapfile -d '' sources < <(printf '%s\0' "${sources[@]}" | sort -zu)
            for src in "${sources[@]}"; do
              name=${src%/source}
              name=${name#.}
              # GitHub renames a file with other characters, and two projects must not share a name.
              if [[ $name == *[^A-Za-z0-9/_\ -]* ]]; then name+=-$(printf %s "$name" | cksum | cut -d ' ' -f 1); fi
              package=${PACKAGE%.apkg}$(printf %s "$name" | tr -cs A-Za-z0-9_ -).apkg
              "$@" || status=1
            done
            return $status
          }
          # Ends the job if gh fails: an error must not pass for a missing release.
          query_releases() {
            if gh release "$@" > "$RUNNER_TEMP/view"; then return; fi
            echo "::error::Cannot look up the releases on GitHub. Run this job again."
            exit 1
          }
          # Writes the result of the jq filter $2 on the release of the tag $1 to a file. Fails if there is none.
          view_release() {
            # `gh release view` says "release not found" after some server errors too, so the list decides.
            query_releases list --limit 10000 --json tagName --jq '.[].tagName'
            grep -qxF -- "$1" "$RUNNER_TEMP/view" || return 1
            query_releases view --json assets,body,isDraft --jq "$2" -- "$1"
          }
          END
      - name: Check the cards
        run: |
          source "$RUNNER_TEMP/functions.sh"
          check_project() { ankigen check "${src:?}" --format github; }
          for_each_project check_project
      - name: Find the last release
        id: last
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          source "$RUNNER_TEMP/functions.sh"
          # Learners never got a draft, a tag whose run failed, or the one being built. Only this copy forgets them.
          is_released='(.isDraft | not) and any(.assets[]; .name | endswith(".apkg"))'
          while tag=$(git describe --tags --abbrev=0 2> /dev/null); do
            if [ "refs/tags/$tag" != "$GITHUB_REF" ] &&
              view_release "$tag" "$is_released" && grep -qx true "$RUNNER_TEMP/view"; then
              echo "revision=refs/tags/$tag" >> "$GITHUB_OUTPUT"
              exit
            fi
            git tag --delete -- "$tag"
          done
          echo "revision=$(git hash-object -t tree /dev/null)" >> "$GITHUB_OUTPUT" # no files: every card is new
      - name: Build from the committed lock
        env:
          SINCE: ${{ steps.last.outputs.revision }}
        run: |
          source "$RUNNER_TEMP/functions.sh"
          output=$RUNNER_TEMP/release
          mkdir "$output"
          build_project() {
            if [ -e "$output/${package:?}" ]; then
              echo "::error::Two projects would be released as $package. Rename one of their directories."
              return 1
            fi
            ankigen build "${src:?}" --locked -o "$output/$package" &&
              ankigen diff "$src" --since "$SINCE" > "$output/$package.md"
          }
          if ! for_each_project build_project; then
            echo "::error::Nothing was released. If the lock is out of date, tag the commit 'Update ankigen.lock' that this workflow adds to the default branch, or run 'ankigen build', commit the lock and tag that."
            exit 1
          fi
          cd "$output"
          packages=(*.apkg)
          for package in "${packages[@]}"; do
            if [ -n "${packages[1]:-}" ]; then printf '\n# %s\n\n' "\`$package\`"; fi
            cat "$package.md"
          done > release-notes.md
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          source "$RUNNER_TEMP/functions.sh"
          cd "$RUNNER_TEMP/release"
          tag=${GITHUB_REF#refs/tags/}
          files=(*.apkg)
          marker='<!-- ankigen -->'
          write_body() {
            printf '%s%s\n\n' "$1" "$marker" > body.md
            if [ "$(cat body.md release-notes.md | wc -c)" -le 125000 ]; then
              cat release-notes.md >> body.md
            else
              echo "The notes are too long for this page: read release-notes.md below before you import." >> body.md
              files+=(release-notes.md)
            fi
          }
          if ! view_release "$tag" .body; then
            # gh attaches the files to a draft and then publishes it, as immutable releases require.
            write_body ""
            gh release create "$tag" "${files[@]}" --verify-tag --title "$tag" --notes-file body.md
            exit
          fi
          # It was made in the browser, or by an earlier run. What its author wrote stays on top.
          introduction=$(cat "$RUNNER_TEMP/view")
          introduction=$(printf '%s' "${introduction%%"$marker"*}")
          write_body "${introduction:+$introduction$'\n\n'}"
          if ! gh release upload "$tag" "${files[@]}" --clobber 2> upload-error; then
            cat upload-error
            grep -qi immutable upload-error
            view_release "$tag" '.assets[].name'
            for file in "${files[@]}"; do
              if ! grep -qxF -- "$file" "$RUNNER_TEMP/view"; then
                echo "::error::This release is immutable, so $file cannot be added. Push a new tag with git. In the browser, only save its release as a draft: this workflow publishes it."
                exit 1
              fi
            done
          fi
          gh release edit "$tag" --notes-file body.md
          view_release "$tag" .isDraft
          if grep -qx true "$RUNNER_TEMP/view"; then gh release edit "$tag" --draft=false; fi
