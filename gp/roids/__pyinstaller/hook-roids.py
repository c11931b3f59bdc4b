"""What PyInstaller can't see in an import statement: modules found by name, and templates."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = [
    *collect_submodules("roids.expression.operators"),
    *collect_submodules("roids.sampling.samplers"),
]
datas = collect_data_files("roids", excludes=["**/__pycache__"])
