package safefile

import "golang.org/x/sys/windows"

// Room returns how many more bytes the user may write to the disk that has a folder.
func Room(folder string) (int64, error) {
	name, err := windows.UTF16PtrFromString(folder)
	var free uint64
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free), err
}
