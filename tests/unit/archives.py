import io
import tarfile


def write_archive(path, files, top="demo-1.0/", mtime=0):
    """A .tar.gz of `files`, in their order. A value that is a str makes a symbolic link."""
    with tarfile.open(path, "w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(top + name)
            member.mtime = mtime
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path
