/* The integer functions that are one operation of the IR, or nearly. */

#each signed
utype abs(type x) { return (utype)(x < 0 ? 0 - (utype)x : (utype)x); }
#end

#each unsigned
type abs(type x) { return x; }
#end

#each signed unsigned
type clz(type x) { return __weft_clz(x); }
type popcount(type x) { return __weft_popcount(x); }
type mul_hi(type x, type y) { return ORDERED(mul_high)(x, y); }

type rotate(type x, type count)
{
    utype bits = (utype)x, left = (utype)count & (WIDTH - 1);
    return (type)(bits << left | bits >> ((WIDTH - left) & (WIDTH - 1)));
}
#end

int mul24(int x, int y) { return x * y; }
uint mul24(uint x, uint y) { return x * y; }
int mad24(int x, int y, int z) { return x * y + z; }
uint mad24(uint x, uint y, uint z) { return x * y + z; }

short upsample(char high, uchar low) { return (short)((uint)high << 8 | low); }
ushort upsample(uchar high, uchar low) { return (ushort)((uint)high << 8 | low); }
int upsample(short high, ushort low) { return (int)((uint)high << 16 | low); }
uint upsample(ushort high, ushort low) { return (uint)high << 16 | low; }
long upsample(int high, uint low) { return (long)((ulong)high << 32 | low); }
ulong upsample(uint high, uint low) { return (ulong)high << 32 | low; }
