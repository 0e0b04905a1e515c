name: Image

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: image-${{ github.ref }}
  cancel-in-progress: true

jobs:
  image:
    name: Build and smoke-test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # Check out the code.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: docker build --tag triagemap .
      - name: Train and answer with no network, and not as root
        run: |
          docker run --rm --network none --volume "$PWD/examples:/examples:ro" --entrypoint sh triagemap -ec '
            test "$(id -u)" != 0
            triagemap train /examples/history.jsonl --model /data/example
            triagemap suggest --model /data/example --title "Exported PDF is empty" --json | grep area/export'
      - name: Serve while GitHub is down, and stop cleanly
        run: |
          docker run --detach --name server --publish 127.0.0.1:8000:8000 --health-interval 2s \
            --env TRIAGEMAP_WEBHOOK_SECRET=smoke --env GITHUB_TOKEN=none --env GITHUB_API_URL=http://127.0.0.1:9 \
            triagemap
          trap 'docker logs server' EXIT
          for _ in {1..60}; do
            health=$(docker inspect --format '{{.State.Health.Status}}' server)
            [[ $health == starting ]] || break
            sleep 1
          done
          [[ $health == healthy ]]
          body='{"action": "opened", "issue": {"number": 1}, "repository": {"id": 1, "full_name": "example/project"}}'
          deliver() {
            digest=$(printf %s "$body" | openssl dgst -sha256 -hmac "$1" -r | cut -d ' ' -f 1)
            curl --silent --output /dev/null --write-out '%{http_code}' --data "$body" \
              --header 'X-GitHub-Event: issues' --header "X-Hub-Signature-256: sha256=$digest" \
              http://127.0.0.1:8000/webhook
          }
          [[ $(deliver wrong) == 401 ]]
          [[ $(deliver smoke) == 202 ]]
          docker stop --time 40 server
          [[ $(docker inspect --format '{{.State.ExitCode}}' server) == 0 ]]
