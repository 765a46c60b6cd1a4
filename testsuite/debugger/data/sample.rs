// The kinds of code that an optimizer rearranges.
use std::ptr::{addr_of_mut, read_volatile, write_volatile};

static mut SINK: i64 = 0;
static mut SIZE: i32 = 13;

fn size() -> i32 {
    unsafe { read_volatile(addr_of_mut!(SIZE)) }
}

#[inline(never)]
fn note(amount: i64) {
    unsafe { write_volatile(addr_of_mut!(SINK), amount) }
}

fn clamp(value: i32, most: i32) -> i32 {
    if value > most {
        note(value as i64);
        return most;
    }
    note(-2 * value as i64 + 1);
    value
}

fn drain(mut left: i32) -> i32 {
    loop {
        note(left as i64);
        left -= size();
        if left <= 0 {
            return left;
        }
    }
}

struct Guard(i32);

impl Drop for Guard {
    fn drop(&mut self) {
        note(self.0 as i64);
    }
}

#[inline(never)]
fn rounds(count: i32, is_odd: bool) {
    for index in 0..3 {
        note((count + index) as i64);
    }
    for index in 0..count {
        let twice = index * 2;
        note(twice as i64);
        if is_odd {
            let _guard = Guard(index);
            note(count as i64);
        }
    }
}

#[inline(never)]
fn dispatch(code: i32) -> i32 {
    let result = match code {
        0 => drain(size() * 3),
        1 => clamp(size(), 20),
        2 => clamp(size() * 2, 20) + 1,
        _ => code,
    };
    note(result as i64);
    result
}

#[inline(never)]
fn closures(count: i32) {
    let items: Vec<i32> = (0..count).collect();
    items.iter().for_each(|item| {
        note((*item + count) as i64);
    });
}

fn main() {
    for turn in 0..size() / 2 {
        rounds(turn, turn % 2 == 1);
        note(dispatch(turn) as i64);
        closures(turn);
    }
}
