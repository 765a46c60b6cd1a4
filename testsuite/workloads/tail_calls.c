/* tail_calls: two functions count down from 4 by jumping to each other, twice. */
// build tail_calls: -O2 -g
int odd(int number);
int even(int number);

__attribute__((noipa)) int odd(int number)
{
	return even(number - 1);
}

__attribute__((noipa)) int even(int number)
{
	return number ? odd(number - 1) : 0;
}

int main(void)
{
	return even(4) + even(4);
}
