PYTHON ?= python3
BIN := .venv/bin
SAMPLE := corpora/sample-mail.csv --text-column subject --text-column text

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/jpnb train $(SAMPLE) -o demo.jpnb --force
	$(BIN)/jpnb classify demo.jpnb \
		--text "今なら無料登録で10万円が当たります。下記から今すぐどうぞ https://prize.example/" \
		--text "カードの利用を停止しました。24時間以内に本人確認をしてください。" \
		--text "明日の打ち合わせは10時からでお願いします。資料は今日中に送ります。"
	$(BIN)/jpnb vocab demo.jpnb --top 10

test: .venv/developing
	$(BIN)/pytest -q

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	@$(PYTHON) .ci/check_platform.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/developing: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
