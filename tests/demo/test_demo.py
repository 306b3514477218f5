import catalode


def test_without_the_public_files_the_demo_says_so_and_ends_in_a_report(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CATALODE_DATA", str(tmp_path / "empty"))
    output = cli("demo", "hydrides", "--out", tmp_path / "demo").stdout
    assert "hydrides, on SIMULATED data" in output and "catalode fetch hydrides" in output
    assert "TiFe" in (tmp_path / "demo" / "hydrides" / "candidates.csv").read_text()
    assert output.endswith(f"catalode --db {tmp_path / 'demo' / 'demo.duckdb'} serve\n")
    [model] = catalode.open(tmp_path / "demo" / "demo.duckdb").models()
    assert model.simulated and model.shap_values()
    assert "simulated data" in (tmp_path / "demo" / "report.html").read_text()
