/* min, max and clamp, of integers and of reals. */

#each signed unsigned real
type min(type x, type y)
{
    return ORDERED(min)(x, y);
}

type max(type x, type y)
{
    return ORDERED(max)(x, y);
}

type clamp(type x, type low, type high)
{
    return ORDERED(min)(ORDERED(max)(x, low), high);
}
#end
