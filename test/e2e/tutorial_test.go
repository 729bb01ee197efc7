//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/test/repo"
	"github.com/ordinal-operator/ordinal/test/servers"
)

// tutorialParts finds the manifest orders.yaml, and the commands that take it to a cluster.
var tutorialParts = regexp.MustCompile("(?s)```yaml\n(.*?)```.*\n## In a cluster\n.*?```sh\n(.*?)```")

// tutorial runs the tutorial's last section as it is printed. The sections before it need no cluster, and test/manual runs them.
func tutorial(t team) {
	parts := tutorialParts.FindStringSubmatch(repo.Read(t, "docs/tutorial.md"))
	require.NotNil(t, parts)
	manifest, commands, dir := parts[1], parts[2], t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "orders.yaml"), []byte(manifest), 0o644))

	// The commands name no namespace, so they get a context that does.
	kubeconfig := filepath.Join(dir, "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, []byte(t.kubectl("config view --minify --flatten")), 0o600))
	sh(t.T, "kubectl --kubeconfig %s config set-context --current --namespace %s", kubeconfig, t.namespace)

	shell := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	shell.Dir, shell.Env = dir, append(os.Environ(),
		"KUBECONFIG="+kubeconfig, "DATABASE_URL="+servers.StartPostgreSQL(t).URL, "PATH="+filepath.Join(repo.Root(t), "bin")+":"+os.Getenv("PATH"))
	screen, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", screen)
	assert.True(t, strings.HasSuffix(string(screen), "\nORD-000001\n"), "%s", screen)
	assert.Equal(t, "ORD-000002\n", t.call(post("/v1/formats/order-number/next", "")).Body)
}
