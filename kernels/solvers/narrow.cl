// Values that are stored in single precision, in a buffer of integers, WIDTH at a time.
#define READ_NARROW(buffer, index) PASTE(convert_, T)(*(global const NARROW*)((buffer) + (index)))
#define WRITE_NARROW(buffer, index, value) \
    *(global NARROW*)((buffer) + (index)) = PASTE(convert_, NARROW)(value)
