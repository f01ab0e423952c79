package suite

var FileKey = fileKey
