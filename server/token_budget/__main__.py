from token_budget.cli.main import run

run()
