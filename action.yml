name: derivcheck
description: Check the derivations in notes, and mark each wrong step in the pull request.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`verify` fails every step that is not proved. `scan` needs no declarations, and fails only mistakes."
    default: verify
  paths:
    description: Files and folders to check, one on each line. By default, those of pyproject.toml, else derivations/.
    default: ""
  strict:
    description: "`true` also fails the definitions in notes that no step uses."
    default: ""
  context:
    description: A file of declarations, for notes that cannot be edited.
    default: ""
  baseline:
    description: A file of known failures, which are let stand.
    default: ""
  output:
    description: Where to save a report too. Its suffix (.xml, .json or .html) gives the format.
    default: ""
  python-version:
    description: The Python that runs derivcheck, 3.11 or later. The job's own Python is left alone.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # -I keeps the checkout, which a pull request controls, off Python's import path.
    - name: Install derivcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/derivcheck"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/derivcheck" install --quiet "$GITHUB_ACTION_PATH"

    - name: Check the derivations
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        CONTEXT: ${{ inputs.context }}
        BASELINE: ${{ inputs.baseline }}
        OUTPUT: ${{ inputs.output }}
      run: |
        case "${COMMAND:=verify}" in
          verify | scan) arguments=("$COMMAND") ;;
          *) echo "::error title=derivcheck::command must be verify or scan"; exit 2 ;;
        esac
        case "$STRICT" in
          true) arguments+=(--strict) ;;
          false) arguments+=(--no-strict) ;;
          "") ;;
          *) echo "::error title=derivcheck::strict must be true or false"; exit 2 ;;
        esac
        arguments+=(${CONTEXT:+"--context=$CONTEXT"} ${BASELINE:+"--baseline=$BASELINE"})
        arguments+=(${OUTPUT:+"--output=$OUTPUT"} --)
        while read -r path; do
          arguments+=(${path:+"$path"})
        done <<< "$PATHS"
        PATH="$RUNNER_TEMP/derivcheck/bin:$RUNNER_TEMP/derivcheck/Scripts:$PATH" derivcheck "${arguments[@]}"
