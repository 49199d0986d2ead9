// The project's DTL rules, written by hand for each peer. A filtered record gives undefined.
export const orders = {
  js(order) {
    if (order.status === 'cancelled') return undefined;
    let total = 0;
    for (const line of order.lines) total += line.qty * line.cents;
    return {
      _id: order._id,
      customer_id: order.customer_id,
      status: order.status,
      currency: order.currency,
      note: order.note,
      lines: order.lines,
      ordered_at: order.created,
      recipient: `${order.ship.first_name} ${order.ship.last_name}`,
      city: order.ship.city.toUpperCase(),
      total_cents: total,
      size: total >= 100000 ? 'large' : 'small',
    };
  },
  sql: (file) => `
    select _id, customer_id, status, currency, note, lines, created as ordered_at,
      ship.first_name || ' ' || ship.last_name as recipient, upper(ship.city) as city,
      list_sum([line.qty * line.cents for line in lines])::bigint as total_cents,
      if(total_cents >= 100000, 'large', 'small') as size
    from read_ndjson(${file}, columns = {_id: 'text', customer_id: 'text', status: 'text', currency: 'text', note: 'text',
      created: 'text', ship: 'struct(first_name text, last_name text, city text)', lines: 'struct(sku text, qty int, cents int)[]'})
    where status <> 'cancelled'`,
  jsonata: `status != 'cancelled' ? ($total := $sum(lines.(qty * cents)); {
    '_id': _id, 'customer_id': customer_id, 'status': status, 'currency': currency, 'note': note, 'lines': lines,
    'ordered_at': created, 'recipient': ship.first_name & ' ' & ship.last_name, 'city': $uppercase(ship.city),
    'total_cents': $total, 'size': $total >= 100000 ? 'large' : 'small' })`,
};

export const wide = {
  js: (row) =>
    row.status !== 'open'
      ? undefined
      : {
          _id: row._id,
          date_01: row.date_01,
          date_02: row.date_02,
          date_03: row.date_03,
          date_04: row.date_04,
          date_05: row.date_05,
          title: row.text_03,
          name: `${row.first_name} ${row.last_name}`,
          city: row.city.toUpperCase(),
          total: row.count_01 + row.count_10 + row.count_20,
          plan: row.flag_02 ? row.text_11 : 'none',
        },
  sql: (file) => `
    select _id, date_01, date_02, date_03, date_04, date_05, text_03 as title, first_name || ' ' || last_name as name,
      upper(city) as city, count_01 + count_10 + count_20 as total, if(flag_02, text_11, 'none') as plan
    from read_ndjson(${file}, columns = {_id: 'text', status: 'text', first_name: 'text', last_name: 'text', city: 'text',
      date_01: 'text', date_02: 'text', date_03: 'text', date_04: 'text', date_05: 'text', text_03: 'text', text_11: 'text',
      count_01: 'int', count_10: 'int', count_20: 'int', flag_02: 'boolean'})
    where status = 'open'`,
  jsonata: `status = 'open' ? {
    '_id': _id, 'date_01': date_01, 'date_02': date_02, 'date_03': date_03, 'date_04': date_04, 'date_05': date_05,
    'title': text_03, 'name': first_name & ' ' & last_name, 'city': $uppercase(city),
    'total': count_01 + count_10 + count_20, 'plan': flag_02 ? text_11 : 'none' }`,
};

export const customers = {
  js: (customer) => customer,
  sql: (file) =>
    `from read_ndjson(${file}, columns = {_id: 'text', name: 'text', email: 'text', city: 'text', segment: 'text', since: 'text'})`,
};

export const movies = {
  js(movie) {
    if (movie['Worldwide Gross'] === null) return undefined;
    return {
      _id: movie._id,
      Title: movie.Title,
      'Worldwide Gross': movie['Worldwide Gross'],
      'Production Budget': movie['Production Budget'],
      'Release Date': movie['Release Date'],
      'MPAA Rating': movie['MPAA Rating'],
      'Running Time min': movie['Running Time min'],
      Distributor: movie.Distributor,
      Source: movie.Source,
      'Creative Type': movie['Creative Type'],
      Director: movie.Director,
      'Rotten Tomatoes Rating': movie['Rotten Tomatoes Rating'],
      'IMDB Rating': movie['IMDB Rating'],
      'IMDB Votes': movie['IMDB Votes'],
      genre: (movie['Major Genre'] ?? 'Unknown').toLowerCase(),
      year: Number(movie['Release Date'].slice(-4)),
      is_for_children: movie['MPAA Rating'] === 'G' || movie['MPAA Rating'] === 'PG',
    };
  },
  // A few titles are numbers.
  sql: (file) => `
    select * exclude ("Major Genre"), lower(coalesce("Major Genre", 'Unknown')) as genre, right("Release Date", 4)::int as year,
      coalesce("MPAA Rating" in ('G', 'PG'), false) as is_for_children
    from read_ndjson(${file}, columns = {_id: 'text', Title: 'json', "Worldwide Gross": 'bigint', "Production Budget": 'bigint',
      "Release Date": 'text', "MPAA Rating": 'text', "Running Time min": 'int', Distributor: 'text', Source: 'text',
      "Major Genre": 'text', "Creative Type": 'text', Director: 'text', "Rotten Tomatoes Rating": 'int', "IMDB Rating": 'double',
      "IMDB Votes": 'int'})
    where "Worldwide Gross" is not null`,
};

export const earthquakes = {
  js: ({ id, properties: quake, geometry: { coordinates } }) => ({
    _id: id,
    mag: quake.mag,
    place: quake.place,
    time: quake.time,
    updated: quake.updated,
    tz: quake.tz,
    felt: quake.felt,
    cdi: quake.cdi,
    mmi: quake.mmi,
    alert: quake.alert,
    status: quake.status,
    tsunami: quake.tsunami,
    sig: quake.sig,
    net: quake.net,
    code: quake.code,
    ids: quake.ids,
    sources: quake.sources,
    types: quake.types.slice(1, -1).split(','),
    nst: quake.nst,
    dmin: quake.dmin,
    rms: quake.rms,
    gap: quake.gap,
    magType: quake.magType,
    type: quake.type,
    title: quake.title,
    position: { lon: coordinates[0], lat: coordinates[1] },
    is_strong: quake.mag >= 4.5,
  }),
  sql: (file) => `
    select id as _id, properties.* replace (string_split(trim(properties.types, ','), ',') as types),
      {lon: geometry.coordinates[1], lat: geometry.coordinates[2]} as position, properties.mag >= 4.5 as is_strong
    from read_ndjson(${file}, columns = {id: 'text', geometry: 'struct(coordinates double[])',
      properties: 'struct(mag double, place text, "time" bigint, updated bigint, tz int, felt int, cdi double, mmi double,
        alert text, status text, tsunami int, sig int, net text, code text, ids text, sources text, types text, nst int,
        dmin double, rms double, gap double, magType text, type text, title text)'})`,
};
