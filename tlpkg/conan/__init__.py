"""The Conan side: the recipes' data, building and testing the variants, and uploading them."""
