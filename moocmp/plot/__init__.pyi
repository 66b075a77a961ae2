from ._save import save as save
