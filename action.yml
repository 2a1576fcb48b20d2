name: Thaw check
description: Asks your cluster whether Argo CD or Flux could sync a pull request, and names the fields that cannot change and the data that would go.
branding: { icon: lock, color: blue }

inputs:
  path:
    description: The checkout, made with fetch-depth 0.
    default: .
  base:
    description: What the change would be merged into.
    default: origin/${{ github.base_ref || github.event.repository.default_branch }}
  head:
    description: The change.
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  kubeconfig:
    description: The text of a kubeconfig. Without it, the one that an earlier step set up.
    default: ''
  sarif:
    description: A file to write the results to as SARIF.
    default: ''
  allow-data-loss:
    description: With `true`, a change that would erase data gets a warning and does not fail.
    default: 'false'

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 24

    - name: Install Thaw
      shell: bash
      run: npm ci --prefix "$GITHUB_ACTION_PATH" --omit=dev --ignore-scripts --no-audit --no-fund

    - name: Ask the cluster
      shell: bash
      # Branch names are the author's to choose, so they reach the script as variables only.
      env:
        CHECKOUT: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        KUBECONFIG_TEXT: ${{ inputs.kubeconfig }}
        SARIF: ${{ inputs.sarif }}
        ALLOW_DATA_LOSS: ${{ inputs.allow-data-loss }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ -n "$KUBECONFIG_TEXT" ]; then
          KUBECONFIG=$(mktemp "$RUNNER_TEMP/kubeconfig.XXXXXX")
          export KUBECONFIG
          trap 'rm -f "$KUBECONFIG"' EXIT
          printf '%s\n' "$KUBECONFIG_TEXT" >"$KUBECONFIG"
        fi
        [ "$ALLOW_DATA_LOSS" = true ] || ALLOW_DATA_LOSS=
        # Owners that follow HEAD follow this branch.
        git -C "$CHECKOUT" symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
        node "$GITHUB_ACTION_PATH/lib/cli/main.ts" check --repo="$CHECKOUT" --base="$BASE" --head="$HEAD" \
          --format=github --report="markdown=$GITHUB_STEP_SUMMARY" ${SARIF:+"--report=sarif=$SARIF"} \
          ${ALLOW_DATA_LOSS:+--allow-data-loss}
