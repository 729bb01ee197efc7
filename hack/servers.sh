#!/usr/bin/env bash
# Finds or installs the real servers and clients that the tests start, and prints a PATH that has them all.
# It needs no root and changes nothing outside its own directory.
set -euo pipefail
exec 3>&1 1>&2

# Not under $HOME: when root runs the tests, PostgreSQL runs as nobody and must be able to read it.
dir=${ORDINAL_SERVERS:-/var/tmp/ordinal-servers-$(id -u)}
umask 022
mkdir -p "$dir/bin"
[ -O "$dir" ] || { echo "$dir belongs to another user: set ORDINAL_SERVERS to a directory of yours"; exit 1; }
PATH=$dir/bin:$PATH:/usr/sbin
for debian in /usr/lib/postgresql/*/bin; do [ ! -d "$debian" ] || PATH=$PATH:$debian; done

# programs, conda-forge package, Debian packages, Homebrew formula
servers='
kube-apiserver               kubernetes-server  -                  -
etcd                         etcd               etcd-server        etcd
kubectl                      kubernetes-client  -                  kubernetes-cli
helm                         kubernetes-helm    -                  helm
redis-server                 redis-server       redis-server       redis
valkey-server                valkey-server      valkey-server      valkey
postgres,initdb,pg_ctl,psql  postgresql         postgresql         postgresql
mysqld                       mysql-server       mysql-server-core  mysql
mariadbd,mariadb-install-db  -                  mariadb-server     mariadb
memcached                    -                  memcached          memcached
pgbouncer                    -                  pgbouncer          pgbouncer
redis-cli,redis-benchmark    redis-server       redis-tools        redis
curl                         curl               curl               curl
grpcurl                      grpcurl            -                  grpcurl
prometheus,promtool          prometheus         prometheus         prometheus
node,npm                     nodejs             -                  node
'

has() {
	for program; do
		command -v "$program" >/dev/null || return 1
		# MariaDB installs a mysqld too.
		[ "$program" != mysqld ] || ! mysqld --version | grep -q MariaDB || return 1
	done
}

# expose ROOT PROGRAM... puts on the PATH programs that were unpacked below ROOT.
expose() {
	local root=$1 found libraries basedir
	shift
	libraries=$(find "$root"/{usr/,}lib -maxdepth 1 -name '*-linux-gnu*' 2>/dev/null | paste -sd: - || true)
	for program; do
		found=$(find "$root" -path "*bin/$program" -o -path "*/k8s/*/$program" | head -n 1)
		[ -n "$found" ] || return 1
		basedir=
		[ "$program" != mariadb-install-db ] || basedir="--basedir='$root/usr'"
		cat >"$dir/bin/$program" <<-SCRIPT
			#!/bin/sh
			${libraries:+export LD_LIBRARY_PATH='$libraries'}
			exec '$found' "\$@" $basedir
		SCRIPT
		chmod +x "$dir/bin/$program"
	done
}

from_conda() {
	local package=$1
	shift
	[ "$package" != - ] && has micromamba &&
		{ [ -d "$dir/$package/conda-meta" ] || micromamba create --quiet --yes --root-prefix "$dir/mamba" --prefix "$dir/$package" --override-channels -c conda-forge "$package"; } &&
		chmod -R a+rX "$dir/$package" && expose "$dir/$package" "$@"
}

from_envtest() {
	case $1 in kube-apiserver | etcd | kubectl) ;; *) return 1 ;; esac
	go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use --bin-dir "$dir/envtest" && expose "$dir/envtest" "$@"
}

# from_apt unpacks packages and does not install them, which would need root and start their services.
from_apt() {
	local package=$1 apt=(apt-get -qq -o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o Debug::NoLocking=1)
	shift
	[ "$package" != - ] && has apt-get || return 1
	mkdir -p "$dir/apt/lists/partial" "$dir/apt/archives/partial"
	[ -n "${apt_updated:-}" ] || "${apt[@]}" update || return 1
	apt_updated=yes
	rm -f "$dir"/apt/archives/*.deb
	"${apt[@]}" install --yes --download-only --no-install-recommends "$package" || return 1
	for deb in "$dir"/apt/archives/*.deb; do dpkg-deb --extract "$deb" "$dir/$package" || return 1; done
	expose "$dir/$package" "$@"
}

from_brew() {
	local formula=$1
	shift
	[ "$formula" != - ] && has brew && brew install --skip-link "$formula" && expose "$(brew --prefix "$formula")/" "$@"
}

missing=
while read -r list conda debian brew <&4; do
	[ -n "$list" ] || continue
	IFS=, read -ra programs <<<"$list"
	has "${programs[@]}" && continue
	echo "Installing $list in $dir"
	from_conda "$conda" "${programs[@]}" || from_envtest "${programs[@]}" ||
		from_apt "$debian" "${programs[@]}" || from_brew "$brew" "${programs[@]}" || missing="$missing $list"
done 4<<<"$servers"

# with NAME VARIABLE=VALUE PROGRAM puts on the PATH an interpreter that finds a library.
with() {
	printf '#!/bin/sh\n%s exec %q "$@"\n' "$2" "$(command -v "$3")" >"$dir/bin/$1" && chmod +x "$dir/bin/$1"
}

node_clients() {
	npm install --silent --ignore-scripts --prefix "$dir/npm" redis@6.4.0 ioredis@6.2.0 &&
		with node-with-redis "NODE_PATH='$dir/npm/node_modules'" node
}

python_client() {
	if has /usr/bin/python3 && from_apt python3-redis; then
		with python-with-redis "PYTHONPATH='$dir/python3-redis/usr/lib/python3/dist-packages'" /usr/bin/python3
	elif from_conda redis-py; then
		with python-with-redis "" "$dir/redis-py/bin/python"
	else
		python3 -c 'import redis' && with python-with-redis "" python3
	fi
}

has node-with-redis || node_clients || missing="$missing node-redis,ioredis"
has python-with-redis || python_client || missing="$missing python3-redis"

if [ -n "$missing" ]; then
	echo "The tests need these programs, which could not be installed:$missing"
	echo "Put them on the PATH, or install micromamba and try again."
	exit 1
fi
echo "$PATH" >&3
