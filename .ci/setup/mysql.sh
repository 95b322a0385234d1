#!/usr/bin/env bash
# MySQL 8.4, for the tests that compare the embedded engine with a real server.
set -euo pipefail

[ -x /opt/mysql/bin/mysqld ] || micromamba create -y -q -p /opt/mysql -c conda-forge 'mysql-server=8.4'
